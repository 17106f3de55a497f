import json

import pytest
from workbooks import save_workbook

from symbayes.api.quiz import quiz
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
        'José Ñuñez,41,007,\nAnn O\'Brien,42,012,\n"Student, Test",99,,\n',
        'Name\tSurname\tID\nJosé\tÑuñez\t="007"\nAnn\tO\'Brien\t="012"\n',
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\nÑuñez\tJosé\tjn\t007\n'
        "O'Brien\tAnn\tao\t012\nLee_PreviewUser\tKim\tkl_previewuser\t\n",
        "OrgDefinedId,Last Name,First Name\n#007,Ñuñez,José\n#012,O'Brien,Ann\n#Demo.Student,ZZStudent,ZZDemo\n",
        "LastName,FirstName,ID,SIS User ID\n Points Possible,,,\nÑuñez,José,41,007\nO'Brien,Ann,42,012\nStudent,Test,49,\n",
        "Student #,Name\n'007,José Ñuñez\n'012,Ann O'Brien\nTotal students: 2,\n",
        "id,name\nGroup A,\n007,José Ñuñez\n,Section 12\n012,Ann O'Brien\n",
        "Last,First,Student #\nÑuñez,José,007\nO'Brien,Ann,012\n",
        "Roll No,Name of the Student\n007,José Ñuñez\n012,Ann O'Brien\nClass average,\nBoys,1\n,Total: 2\n",
        "Código;Nombre;Primer apellido;Segundo apellido\n007;José;Ñuñez;\n012;Ann;;O'Brien\n",
        "Vorname,Nachname,ID-Nummer\nJosé,Ñuñez,007\nAnn,O'Brien,012\n",
        "Prénom;Nom;Numéro d’identification\nJosé;Ñuñez;007\nAnn;O'Brien;012\n",
        "Nombre,Apellido(s),Número de ID\nJosé,Ñuñez,007\nAnn,O'Brien,012\n",
        "ID,Start time,Completion time,Name,Your student number\n1,9:00,9:01,José Ñuñez,007\n2,9:00,9:01,Ann O'Brien,012\n",
    ],
)
def test_lists_as_they_are_saved(tmp_path, text, encoding):
    students = [(student.id, student.name) for student in roster(tmp_path, text, encoding)]
    assert students == [("007", "José Ñuñez"), ("012", "Ann O'Brien")]


def test_a_list_saved_again_by_a_spreadsheet_gives_the_same_papers(tmp_path):
    (tmp_path / "class.csv").write_text("id,name,email\n0071,Ann,a@x.org\n0072,Bo,\n")
    save_workbook(tmp_path / "class.xlsx", Class=[["id", "name"], [71, "Ann"], ["72.0", "Bo"]])
    keys = []
    for suffix in ("csv", "xlsx"):
        quiz(
            "diagnostic-test",
            roster=tmp_path / f"class.{suffix}",
            seed=7,
            formats="md",
            out=tmp_path / suffix,
        )
        keys.append(json.loads((tmp_path / suffix / "key.json").read_text("utf-8"))["versions"])
    assert [version["problems"] for version in keys[0]] == [version["problems"] for version in keys[1]]
    assert (keys[0][0]["id"], keys[0][0]["email"]) == ("0071", "a@x.org")


def test_names_alone_are_the_ids(tmp_path):
    assert [student.id for student in roster(tmp_path, "Name\nLee, Ann\n李雷\n")] == ["Lee, Ann", "李雷"]


def test_a_list_of_names_may_be_in_groups(tmp_path):
    assert [student.id for student in roster(tmp_path, "Name\nAnn\n\nPeriod 2\nCy\n\nUpdated 3 May\n")] == [
        "Ann",
        "Cy",
    ]


def test_teams_are_not_titles_of_groups(tmp_path):
    assert [team.id for team in roster(tmp_path, "id,name\nTeam A,\nTeam B,\n")] == ["Team A", "Team B"]


def test_an_empty_column_of_ids_gives_way_to_the_next(tmp_path):
    assert roster(tmp_path, "Name,ID number,Email address\nAnn,,a@x.org\n") == (
        Student("a@x.org", "Ann", "a@x.org"),
    )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("id,name\n7,Ann\n8,Bo\n7,Cy\n", "line 4: the id 7 is a duplicate of the one on line 2"),
        ("id,name\n07,Ann\n7,Bo\n", "duplicate"),
        ("id,name\n7,Ann\n,Bo\n", "line 3: this student has no id"),
        ("id,name\n1.23457E+11,Ann\n", "rounded the id"),
        ("id,name\n", "no students"),
        ("7,Ann\n8,Bo\n", "no column of ids or names"),
    ],
)
def test_a_fault_is_named(tmp_path, text, says):
    with pytest.raises(InputError, match=says):
        roster(tmp_path, text)


def test_a_count_of_the_students_is_no_student(tmp_path):
    assert roster(tmp_path, "Roll No,Name of Student\n21,Ann Lee\nTotal,1\n") == (Student("21", "Ann Lee"),)


def test_staff_get_no_paper(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("ID,Name,Roles\n1,Ann Able,Student\n2,Tess Tan,Non-editing teacher\n3,Al Ng,TA\n")
    assert [student.name for student in read_roster(path)] == ["Ann Able"]


def test_nobody_is_lost_from_a_list_in_two_columns(tmp_path):
    with pytest.raises(InputError, match="two columns called Name"):
        roster(tmp_path, "Name,Name\nAnn Lee,Cy Diaz\nBo Ng,Di Wu\n")
