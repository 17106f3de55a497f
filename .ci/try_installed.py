"""Use the installed symbayes: make a quiz in every format for class.xlsx, mark it, and split some words."""

import csv
import json
from pathlib import Path

import symbayes

made = symbayes.quiz(
    *("diagnostic-test", "beta-map", "three-word-messages"),
    roster="class.xlsx",
    seed=1,
    formats="pdf,tex,md,html,moodle,qti",
    out="class",
)
assert all(path.stat().st_size for path in made.files)

rows = []
for version in json.loads(Path("class/key.json").read_text("utf-8"))["versions"]:
    row = {"version": version["id"]}
    for part in (part for problem in version["problems"] for part in problem["parts"]):
        if part["message"]:
            row[part["label"]] = " ".join(part["message"]["example"])
        elif part["kind"] == "number":
            row[part["label"]] = part["answer"]
    rows.append(row)
with Path("answers.csv").open("w", encoding="utf-8", newline="") as file:
    writer = csv.DictWriter(file, rows[0])
    writer.writeheader()
    writer.writerows(rows)

marks = symbayes.grade("class/key.json", "answers.csv", out="marks")
statuses = [[part.status for part in student.parts if part.response] for student in marks.students]
assert statuses == [["right"] * (len(row) - 1) for row in rows], statuses

mail = {"message": ["free prize", "team meeting"], "class": ["spam", "ham"]}
spam, ham = symbayes.classify(mail, "a prize", text="message")
assert spam.value > ham.value
