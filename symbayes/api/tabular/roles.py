"""Columns that are no features: those that name the rows, and those that say how often each occurs."""

import re
from collections.abc import Sequence
from fractions import Fraction

from symbayes.io.cells import fold, is_date, is_missing, is_number, parse_number
from symbayes.io.tables import Sheet
from symbayes.io.titles import heading, headings, words_of

_ID_WORDS = headings("id,ids,uid,uuid,guid,identifier,identifiant,编号,序号")
_ROW_NUMBERS = ("", *headings("index,idx,row,rows index,row number,row num,row no,row names,rowid,level 0"))
_NUMBER_WORDS = headings("no,nr,num,number,nummer,numéro,número,n°,code,key")
_SUBJECTS = headings(
    "doc,document,case,obs,observation,sample,subject,patient,student,pupil,person,participant,respondent,"
    "example,instance,record,item,entry,customer,user,employee,email,mail,message,msg,review,tweet,serial,"
    "s,sl,sr,sno,line,run,trial,specimen,animal,plant,unit,roll,account,order,passenger,matrikel,lfd,i,rid,tid"
)
_CODES = headings("zip,zip code,postcode,postal code,plz,phone,ssn,isbn,date,datum,fecha,timestamp")
_NAMES = headings("name,names,full name,first name,last name,surname,nom,nombre,file,filename,url")
_NOTES = headings("note,notes,comment,comments,remark,remarks,description,bemerkung,kommentar")
_TIMES = headings("day,week,month,year,date,time,t,tag,jour,día")
_FREQUENCIES = headings(
    "frequency,frequencies,freq,count,counts,occurrences,tally,multiplicity,häufigkeit,anzahl,effectif,"
    "effectifs,fréquence,frecuencia,frequência,frequenza,frequentie,aantal,частота,频数,度数"
)
_SHARES = headings("p,pr,prob,probability,proportion,share,percent,percentage,pct,relative,rel")
_WEIGHTS = headings("weight,weights,wt,w,gewicht,poids,peso,n,f,fi,ni,times,cases,observed,repeats,number")


def name_of(sheet: Sheet, column: int) -> str:
    """What an option calls the column: its title or, with none, its number."""
    return sheet.header[column] or str(column + 1)


def whole_numbers(cells: Sequence[str]) -> list[int] | None:
    """The cells as counts, or None unless each is one."""
    counts = []
    for cell in cells:
        if cell.isascii() and cell.isdigit() and len(cell) < 20:
            counts.append(int(cell))
            continue
        readings = (parse_number(cell, mark) for mark in ".,")
        whole = [n.value for n in readings if n and n.value >= 0 and n.value.denominator == 1]
        if not whole:
            return None
        counts.append(int(whole[0]))
    return counts


def is_run(cells: Sequence[str]) -> bool:
    """Whether the cells are whole numbers that follow one another, in whatever order they stand."""
    numbers = whole_numbers(cells)
    return bool(numbers and len(set(numbers)) == len(numbers) == max(numbers) - min(numbers) + 1)


def why_no_feature(sheet: Sheet, column: int) -> str | None:
    """Why a reader would not take the column for a feature, if that is plain."""
    title, cells = heading(sheet.header[column]), sheet.cells(column)
    words = words_of(sheet.header[column])
    is_distinct = len(set(map(fold, cells))) == len(cells)
    is_whole = whole_numbers(cells) is not None
    is_measured = not is_whole and all(map(is_number, cells))
    if all(map(is_missing, cells)):
        return "empty"
    if title in _NOTES and not any(map(is_number, cells)):
        return "notes"
    if is_measured:
        return None
    if (column == 0 and not sheet.header[column]) or (words[:1] == ["unnamed"] and is_whole):
        return "row numbers" if is_whole else "names"
    if title in _ROW_NUMBERS and is_distinct and "%" not in sheet.header[column]:
        return "row numbers"
    if _has_id_title(title, words) and (is_distinct or len(set(cells)) > 2):
        return "ids"
    if not is_distinct:
        return None
    if is_whole:
        # The counts of a word such as "order" may be 0, 1 and 2.
        is_long_run = is_run(cells) and len(cells) > (4 if "0" in cells else 2)
        return "row numbers" if title in (*_SUBJECTS, *_NUMBER_WORDS) and is_long_run else None
    if title in _NAMES:
        return "names"
    if title in headings("date,datum,fecha,timestamp") or all(map(is_date, cells)):
        return "dates"
    stems = {re.sub(r"\d+$", "", cell) for cell in cells}
    if cells[2:] and (len(stems) == 1 or (cells[3:] and title in _SUBJECTS)):
        return "names"
    return None


def _has_id_title(title: str, words: Sequence[str]) -> bool:
    if words and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS):
        return True
    endings = (*_ID_WORDS, *_NUMBER_WORDS)
    return any(title.endswith(ending) and title.removesuffix(ending) in _SUBJECTS for ending in endings)


def may_number_rows(sheet: Sheet, column: int, *, is_trend_likely: bool) -> bool:
    """Whether a column of whole numbers may be an id, though its title does not make that plain.

    With `is_trend_likely`, as in a regression, 1, 2, 3, ... is an ordinary predictor.
    """
    title, cells = heading(sheet.header[column]), sheet.cells(column)
    numbers = whole_numbers(cells)
    if not numbers:
        return False
    is_distinct = len(set(numbers)) == len(numbers)
    if title in (*_SUBJECTS, *_NUMBER_WORDS, *_ID_WORDS, *_CODES) and len(title) > 1:
        return is_trend_likely or min(numbers) >= 100 or is_run(cells) or (is_distinct and len(cells) > 4)
    if not is_run(cells):
        return False
    if is_trend_likely:
        return (
            len(cells) > 2 and min(numbers) > 100 and not 1500 < min(numbers) < 2100 and title not in _TIMES
        )
    if title in _TIMES or min(numbers) > 100:
        return len(cells) > 2
    return len(cells) > 7 or (column == 0 and len(cells) > 4 - min(numbers) and min(numbers) <= 1)


def has_frequency_title(title: str) -> bool:
    words = words_of(title)
    if words and words[0] in headings("absolute,abs,observed,obs"):
        words = words[1:]
    return "".join(words) in _FREQUENCIES or (words[:1] == ["frequency"] and words[1:] == ["f"])


def has_count_title(title: str) -> bool:
    """Whether the title is like "Number of days"."""
    words = words_of(title)
    return title.startswith("#") or (words[1:] != [] and words[0] in (*_NUMBER_WORDS, "n", *_FREQUENCIES))


def has_weight_title(title: str) -> bool:
    """Whether the title is one that a column of weights may have, as may a measurement."""
    words = words_of(title)
    if words[1:] and words[0] in headings("sample,case,row,survey,sampling,instance,freq,frequency"):
        return words[-1] in ("weight", "weights", "wt", "count")
    return heading(title) in _WEIGHTS


def may_distribute_rows(sheet: Sheet, column: int) -> bool:
    """Whether the column may hold frequencies that are no counts: tallies, running sums or shares."""
    words = set(words_of(sheet.header[column]))
    if not words.isdisjoint((*_FREQUENCIES, "pmf")):
        return True
    numbers = [parse_number(cell, ".") or parse_number(cell, ",") for cell in sheet.cells(column)]
    shares = [number.value for number in numbers if number and number.value >= 0]
    if len(shares) < max(2, len(numbers)):
        return False
    is_titled = "%" in sheet.header[column] or not words.isdisjoint(_SHARES)
    margin = Fraction(2 if is_titled else 0, 100)  # for rounding
    return any(
        abs(sum(shares, Fraction(0)) - whole) <= margin * whole for whole in ((1, 100) if is_titled else (1,))
    )


def may_weigh_rows(sheet: Sheet, column: int) -> bool:
    """Whether the title and numbers fit frequencies or weights. People's weights, all above 5, do not."""
    title, cells = sheet.header[column], [cell for cell in sheet.cells(column) if not is_missing(cell)]
    if has_frequency_title(title):
        return whole_numbers(cells) is not None
    if not has_weight_title(title) or not cells:
        return False
    numbers = [parse_number(cell, ".") or parse_number(cell, ",") for cell in cells]
    values = [number.value for number in numbers if number]
    if len(values) < len(cells) or min(values) < 0:
        return False
    if heading(title) not in headings("weight,wt,w,gewicht,poids,peso"):
        return len(words_of(title)) > 1 or heading(title) == "weights" or whole_numbers(cells) is not None
    return min(values) <= (5 if whole_numbers(cells) else 1)
