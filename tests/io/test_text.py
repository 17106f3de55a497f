import pytest

from symbayes.errors import InputError
from symbayes.io.text import read_source


def read(tmp_path, text, encoding):
    (path := tmp_path / "file").write_bytes(text.encode(encoding))
    return read_source(path).text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["P(A|B)≈0.5", "é", "id,name\n1,李雷\n2,Иван", "plain", "\n", "θ", "∑ μ²", "\x0crac \x08eta ≈"]
)
def test_unicode_is_never_guessed_at(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == text


@pytest.mark.parametrize(
    ("encoding", "seen"), [("cp1252", "Šárka"), ("cp1250", "Jiøí"), ("cp1252", "Ñuñez"), ("gbk", "ÀîÀ×")]
)
def test_a_guess_is_shown_to_the_user(tmp_path, encoding, seen):
    with pytest.warns(UnicodeWarning, match=f"Windows-1252.*{seen}"):
        read(tmp_path, f"id,name\n1,{seen.encode('cp1252').decode(encoding)}\n", encoding)


def test_an_empty_file_is_read_without_a_word(tmp_path, caplog):
    assert (read(tmp_path, "", "utf-8"), caplog.text) == ("", "")


@pytest.mark.parametrize("encoding", ["cp866", "utf-16-le"])
def test_what_cannot_be_told_is_refused(tmp_path, encoding):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read(tmp_path, "id,name\n1,Иван Петров\n", encoding)
