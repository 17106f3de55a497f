"""The columns that say who a row is about, under the titles that platforms give them in several languages."""

import re

from symbayes.io.tables import Row, Sheet
from symbayes.io.titles import heading, headings, words_of

STUDENT_NUMBERS = headings(
    "student id,id number,student number,student no,student id number,sis user id,sis id,org defined id,sid,"
    "student code,student nr,stud no,stud nr,id no,your id,matric,"
    "matriculation number,matric number,matric no,registration number,reg no,enrolment number,"
    "enrollment number,candidate number,roll number,roll no,university id,campus id,banner id,emplid,uin,"
    "matrikelnummer,matrikelnr,matrikel,matr nr,id-nummer,sis-benutzer-id,numéro d'identification,"
    "numéro étudiant,numéro d'étudiant,n° étudiant,code étudiant,matricule,número de id,"
    "número de identificación,id de estudiante,id de usuario de sis,número de estudiante,matrícula,"
    "número de identificação,matricola,codice identificativo,studentnummer,studentennummer,numer id,"
    "nr albumu,numer albumu,öğrenci no,öğrenci numarası,индивидуальный номер,"
    "学号,學號,学籍番号,IDナンバー,학번"
)
"""The institution's own ids, which a student knows."""
BARE_IDS = headings("id,user id,identifier,identifiant,identificador,código")
"""These may be a platform's own numbers, or a form's count of its rows."""
USERNAMES = headings(
    "netid,username,sis login id,login id,login,anmeldename,benutzername,nom d'utilisateur,nombre de usuario,"
    "nome de usuário,nome utente,gebruikersnaam,логин,用户名,ユーザ名"
)
EMAILS = headings(
    "email,email address,student email,mail,e-mail-adresse,adresse e-mail,adresse de courriel,adresse mail,"
    "courriel,correo,correo electrónico,dirección de correo,dirección de correo electrónico,"
    "endereço de e-mail,indirizzo email,posta elettronica,e-mailadres,e-post,e-postadress,adres e-mail,"
    "адрес электронной почты,电子邮件,电子邮件地址,邮箱,メールアドレス,メール,이메일"
)
_NAMES = headings(
    "name,student name,full name,student,display name,sortable name,user full name,your name,"
    "name of student,student's name,pupil,pupil name,learner,candidate name,"
    "vollständiger name,nom complet,nom et prénom,étudiant,nombre completo,nombre y apellidos,"
    "apellidos y nombre,estudiante,alumno,nome completo,aluno,studente,naam,volledige naam,namn,navn,"
    "imię i nazwisko,ad soyad,фио,姓名,氏名,名前,이름,성명,nom,nombre,nome"
)
_FIRST_NAMES = headings(
    "first name,first,given name,given names,forename,vorname,prénom,voornaam,förnamn,fornavn,imię,имя,名"
)
_LAST_NAMES = headings(
    "last name,last,surname,family name,nachname,familienname,nom de famille,apellido,apellidos,apellido(s),"
    "primer apellido,apellido paterno,sobrenome,apelido,cognome,achternaam,efternamn,etternavn,nazwisko,"
    "фамилия,姓"
)
_SECOND_SURNAMES = headings("segundo apellido,apellido materno")
NAMES = (*_NAMES, *_FIRST_NAMES, *_LAST_NAMES)
TITLES = (*STUDENT_NUMBERS, *BARE_IDS, *USERNAMES, *EMAILS, *NAMES)

_QUESTION = re.compile(
    r"(?:whatis|whats|pleaseenter|pleasetype|enter|type)?(?:your|ihre?|deine?|votre|tu|su)"
)
_FORM_TIMES = headings(
    "start time,completion time,startzeit,fertigstellungszeit,heure de début,heure de fin,hora de inicio,"
    "hora de finalización,hora de início,hora de conclusão,begintijd,tijd van voltooien,开始时间,完成时间"
)
_MOMENT = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T]\d\d?:\d\d.*")


def columns_titled(sheet: Sheet, titles: tuple[str, ...]) -> list[int]:
    """The columns with one of these titles, in the titles' order. "What is your name?" counts as "name"."""
    places: dict[int, int] = {}
    for column, title in enumerate(sheet.header):
        without_hint = re.sub(r"(?i)^\d+[.)] | \(.{3,}\)\W*$|\bthe ", "", title)
        for spelling in (heading(title.replace("#", "no")), heading(title), heading(without_hint)):
            asked = _QUESTION.match(spelling)
            bare = spelling if spelling in titles or not asked else spelling[asked.end() :]
            if bare in titles:
                places.setdefault(column, titles.index(bare))
    return sorted(places, key=places.__getitem__)


def name_columns(sheet: Sheet) -> list[int]:
    """The column of whole names, or those of first names and last names."""
    first, last, whole = (_first_filled(sheet, titles) for titles in (_FIRST_NAMES, _LAST_NAMES, _NAMES))
    if whole is not None and (first is None) == (last is None):
        return [whole]
    # Beside "Surname" alone, "Name" is the first name; beside "First name" alone, the last.
    halves = (whole if first is None else first, whole if last is None else last)
    return [column for column in (*halves, _first_filled(sheet, _SECOND_SURNAMES)) if column is not None]


def _first_filled(sheet: Sheet, titles: tuple[str, ...]) -> int | None:
    """The first such column that holds names. "Student #" is also spelt like "Student"."""
    numbers = columns_titled(sheet, STUDENT_NUMBERS)
    return next((c for c in columns_titled(sheet, titles) if c not in numbers and any(sheet.cells(c))), None)


def name_in(row: Row, columns: list[int]) -> str:
    return " ".join(word for column in columns for word in row.cells[column].split())


def id_in(row: Row, column: int) -> str:
    """Without the # that Brightspace puts before an id, or the ' that keeps one as text."""
    return " ".join(row.cells[column].split()).lstrip("#'")


def email_columns(sheet: Sheet) -> list[int]:
    """The columns that hold addresses. Google Forms titles its own "Username"."""
    titled = columns_titled(sheet, (*EMAILS, *USERNAMES))
    titled += [c for c, title in enumerate(sheet.header) if {"email", "mail"} & set(words_of(title))]
    return [column for column in dict.fromkeys(titled) if any("@" in cell for cell in sheet.cells(column))]


def counts_rows(sheet: Sheet, column: int) -> bool:
    """Whether the column holds 1, 2, 3, ... in some order, perhaps with gaps where rows were deleted."""
    cells = [cell for cell in sheet.cells(column) if cell]
    are_small = all(
        re.fullmatch("[1-9][0-9]{0,5}", cell) and int(cell) <= 2 * len(cells) + 5 for cell in cells
    )
    return are_small and len(set(cells)) == len(cells)


def is_form_counter(sheet: Sheet, column: int) -> bool:
    """Whether the column is the count of responses that a form saves beside their times."""
    times = [
        other
        for other, title in enumerate(sheet.header)
        if heading(title) in _FORM_TIMES or all(map(_MOMENT.fullmatch, sheet.cells(other) or [""]))
    ]
    if heading(sheet.header[column]) != "id" or not times:
        return False
    if column == 0:
        return bool(times[1:]) or (times == [1] and counts_rows(sheet, column))
    return bool(times[1:]) and counts_rows(sheet, column)
