"""Make a quiz in every format with the installed symbayes, and mark a class that answers from its key."""

import csv
import json
from pathlib import Path

import symbayes

Path("class.csv").write_text("id,name\n0071,José Ñuñez\n0072,Ann O'Brien\n", "utf-8")
made = symbayes.quiz(
    *("diagnostic-test", "beta-map", "three-word-messages"),
    roster="class.csv",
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
