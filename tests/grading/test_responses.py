import json
from datetime import date

import pytest
from workbooks import save_workbook

from symbayes.api.grade import grade
from symbayes.errors import InputError
from symbayes.grading.key import read_key
from symbayes.grading.responses import read_responses

CLASS = [("1", "Ann Able", "ann@uni.example"), ("2", "José Ñuñez", "jn@uni.example"), ("3", "Cy Cole", None)]
TIMES = "3/2/26 9:00,3/2/26 9:10"


@pytest.fixture
def files(tmp_path):
    def save(text, labels=("1",), students=CLASS):
        part = {"kind": "number", "points": 1, "decimals": 1, "tolerance": 0.05}
        versions = [
            {
                "id": id, "student": name and id, "name": name, "email": email,
                "problems": [{"exercise": "e", "parts": [
                    {**part, "label": label, "blanks": [{"name": "", "value": place}]} for label in labels
                ]}],
            }
            for place, (id, name, email) in enumerate(students, 1)
        ]  # fmt: skip
        (tmp_path / "key.json").write_text(json.dumps({"format": 1, "versions": versions}))
        (tmp_path / "responses.csv").write_text(text, "utf-8")
        return tmp_path / "key.json", tmp_path / "responses.csv"

    return save


def scores(marks):
    return [(student.version, student.score) for student in marks.students]


@pytest.mark.parametrize(
    "text",
    [
        f"ID,Start time,Completion time,Email,Name,Student number,1\n1,{TIMES},anonymous,,3,3\n2,{TIMES},,Ann Able,1,1\n",
        f"ID,Start time,Completion time,Email,Name,1\n1,{TIMES},,Cy Cole,3\n2,{TIMES},ANN@uni.example,,1\n",
        f"Id,Startzeit,Fertigstellungszeit,Ihre Matrikelnummer,Frage 1\n1,{TIMES},3,3\n2,{TIMES},1,1\n",
        f'ID,Alkamisaika,Valmistumisaika,Name,1\n1,{TIMES},cy cole,3\n2,{TIMES},"Able, Ann",1\n',
        "ID,What is your student ID?,Q1\n1,003,3\n2,1.0,1\n",
        "Timestamp,Username,Student ID (7 digits),1. What is it?\n2026/03/02 9:00:00 AM GMT,,3,3\n2026/03/02 9:00:00 AM GMT,ann@uni.example,,1\n",
        "Last name,First name,ID number,Grade/10.00,Question 1,Response 1,Right answer 1\nCole,Cy,,,Why?,3,0\nAble,Ann,,,Why?,1,0\n",
        "ID,Opiskelijanumero,1\n1,003,3\n2,001,1\n",
        "Student,1\n003,3\n001,1\n",
        "Student ID,Name,1\n9003,Cy Cole,3\n9001,Ann Able,1\n",
        "id,name,1\n3,C. Cole,3\n1,Anne Able,1\n",
        "id,name,1\n3,Cy,3\n1,Ann Marie Able,1\n",
    ],
)
def test_each_row_goes_to_its_student(files, text):
    marks = grade(*files(text))
    assert scores(marks) == [("3", 1), ("1", 1)]
    assert [(doubt.version, doubt.reason) for doubt in marks.review] == [("2", "This student has no row.")]


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("1,Jose Nunez,", "this is Ann Able (1), but the name is Jose Nunez, which fits José Ñuñez (2)"),
        ("1,Cy,", "which fits Cy Cole"),
        ("1,Dee Dunn,", "but the name is Dee Dunn"),
        ("1,,jn@uni.example", "by the address jn@uni.example it is José"),
        ("7,Ann Able,", "no version 7, though the rest of the row fits Ann Able"),
        (",Dee Dunn,", "No one student in the key is Dee Dunn"),
    ],
)
def test_a_row_that_contradicts_itself_is_listed_and_not_marked(files, row, says):
    marks = grade(*files(f"version,name,email,1\n{row},1\n3,Cy Cole,,3\n"))
    assert scores(marks) == [("3", 1)]
    assert marks.review[0].line == 2 and says in marks.review[0].reason


def test_a_name_that_half_fits_is_marked_and_listed(files):
    marks = grade(*files("version,name,1\n1,Ann Smith,1\n"))
    assert scores(marks) == [("1", 1)]
    assert "the name is Ann Smith" in marks.review[0].reason


def test_a_forms_counter_is_never_the_version(files):
    numbered = [(id, None, None) for id in "123"]
    with pytest.raises(InputError, match="ID only counts"):
        grade(*files(f"ID,Start time,Completion time,Name,1\n1,{TIMES},Cy,3\n", students=numbered))
    marks = grade(
        *files(f"ID,Start time,Completion time,Which version is yours?,1\n1,{TIMES},3,3\n", students=numbered)
    )
    assert scores(marks) == [("3", 1)]
    with pytest.raises(InputError, match="ID or Blatt"):
        grade(*files("ID,Blatt,1\n1,3,3\n2,1,1\n", students=numbered))
    assert scores(grade(*files("ID,1\n1,1\n2,2\n", students=numbered))) == [("1", 1), ("2", 1)]


@pytest.mark.parametrize(
    "titles",
    [
        "1a,1b,2",
        "Q1a,Q1_B,Q2",
        "Question 1 (a),Question 1 part b,Question 2",
        "1a. What is it?,1. b) And now?,2. A coin is tossed. Why?",
        "1.1,1.2,2)",
        "Aufgabe 1a,Problem 1(b): odds,Q.2",
        "1a What?,1b Why?,2 How?,1a What? [Score],Points - 1a What?,2 marks,1st attempt",
    ],
)
def test_titles_find_their_parts(files, titles):
    key, responses = files(f"version,{titles}\n1,1,2,3\n2,2,1,1\n", labels=("1a", "1b", "2"))
    first, _ = read_responses(responses, read_key(key))
    assert (first.answers, first.unread) == ({"1a": "1", "1b": "2", "2": "3"}, ())


@pytest.mark.parametrize(
    ("titles", "says"),
    [
        ("version,Q1,Q2,Q3", "which part the column 'Q1' holds: 1a or 1b"),
        ("version,1a,Q1a,2", "two columns for part 1a"),
        ("version,What is it?", "no column for any"),
        ("version,2. Your name,3. What is it?", "its numbers are not the key's"),
    ],
)
def test_a_doubtful_title_is_named(files, titles, says):
    with pytest.raises(InputError, match=says):
        grade(*files(f"{titles}\n1,1\n", labels=("1a", "1b", "2")))


def test_a_question_that_the_key_lacks_is_listed(files):
    assert "The column 'Q2' fits no part" in repr(grade(*files("version,Q1,Q2\n1,1,5\n")))


def test_a_workbook_of_responses(files, tmp_path):
    key, _ = files("")
    rows = [["version", 1], [1.0, 1], [2, date(2026, 10, 3)]]
    marks = grade(key, save_workbook(tmp_path / "responses.xlsx", Form1=rows))
    assert [student.parts[0].status for student in marks.students] == ["right", "review"]


@pytest.mark.parametrize(
    ("titles", "row"),
    [("Name of the Student", "José Ñuñez"), ("Who", "José Ñuñez"), ("Etu,Suku", "José,Ñuñez")],
)
def test_a_name_contradicts_an_id_under_any_title(files, titles, row):
    key, responses = files(f"Student ID,{titles},1\n1,{row},2\n")
    (response,) = read_responses(responses, read_key(key))
    assert response.is_contradicted
