import pytest

from symbayes.errors import InputError
from symbayes.quizzes.paper import Student
from symbayes.quizzes.roster import read_roster


def roster(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "class.csv").write_bytes(text.encode(encoding))
    return read_roster(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "id,name\n007,José Ñuñez\n012,Ann O'Brien\n",
        "Stats;;\r\n;;\r\nSURNAME;First Name;Student_ID\r\nÑuñez;José;007\r\n;;\r\nO'Brien;Ann;012\r\n",
        "First name,Last name,ID number,Email address\nJosé,Ñuñez,007,j@x.org\nAnn,O'Brien,012,a@x.org\n",
        "Student,ID,SIS User ID,Quiz (1)\n,,,Manual Posting\n    Points Possible,,,10\n"
        'José Ñuñez,007,a,\nAnn O\'Brien,012,b,\n"Student, Test",99,,\n',
        'Name\tSurname\tID\nJosé\tÑuñez\t="007"\nAnn\tO\'Brien\t="012"\n',
    ],
)
def test_lists_as_they_are_saved(tmp_path, text, encoding):
    assert roster(tmp_path, text, encoding) == (Student("007", "José Ñuñez"), Student("012", "Ann O'Brien"))


def test_names_alone_are_the_ids(tmp_path):
    assert [student.id for student in roster(tmp_path, "Name\nLee, Ann\n李雷\n")] == ["Lee, Ann", "李雷"]


def test_an_empty_column_of_ids_gives_way_to_the_next(tmp_path):
    assert roster(tmp_path, "Name,ID number,Email address\nAnn,,a@x.org\n") == (Student("a@x.org", "Ann"),)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("id,name\n7,Ann\n8,Bo\n7,Cy\n", "line 4: the id 7 is a duplicate of the one on line 2"),
        ("id,name\n7,Ann\n,Bo\n", "line 3: this student has no id"),
        ("id,name\n1.23457E+11,Ann\n", "rounded the id"),
        ("id,name\n", "no students"),
        ("7,Ann\n8,Bo\n", "no column of ids or names"),
    ],
)
def test_a_fault_is_named(tmp_path, text, says):
    with pytest.raises(InputError, match=says):
        roster(tmp_path, text)
