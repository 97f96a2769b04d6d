"""Answer sheets, written for a spreadsheet and read back as data."""

import csv
import datetime
import io
import itertools
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import webencodings

from trees.classroom.scheme import Paper
from trees.reading.cells import as_text, tidy
from trees.reading.formats import find_separator

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
HEADER = ("step", "question", "answer")
STUDENT, CODE = "student", "sheet"
# A real sheet has under 100 rows and 20 kB; what lies beyond these is not read.
MOST_BYTES, MOST_UNPACKED_BYTES, MOST_ROWS, MOST_COLUMNS = 2_000_000, 10_000_000, 1000, 30
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Filled:
    """A sheet as it came back. All of it is the student's text."""

    student: str
    code: str
    answers: dict[str, str]  # by label; none is blank


def sheet_rows(paper: Paper, *, solved: bool = False) -> list[tuple[str, str, str]]:
    rows = [HEADER, (STUDENT, "Leave as it is", paper.student.id), (CODE, "Leave as it is", paper.code)]
    steps = paper.steps().items()
    return rows + [(label, step.prompt, step.model_answer() if solved else "") for label, step in steps]


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file in which no text is a formula. Its byte-order mark tells Excel that it is UTF-8."""
    file = io.StringIO()
    # All text is quoted, or a spreadsheet that splits at semicolons could find a formula inside a cell.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return file.getvalue().encode("utf-8-sig", errors="replace")


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = " ".join(cell.split())
    for start in _FORMULA_STARTS:
        text = text.replace(f";{start}", f"; '{start}").replace(f"; {start}", f"; '{start}")
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def xlsx_bytes(rows: Sequence[Sequence[str]]) -> bytes:
    """A workbook whose cells are formatted as text, so that 3/8 does not turn into a day in March."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same bytes on every run
        sheet, bold = book.add_worksheet("answers"), book.add_format({"bold": True})
        box = book.add_format(
            {"num_format": "@", "bg_color": "#FFF8DC", "border": 1, "border_color": "#CCCCCC"}
        )
        for column, width in enumerate((9, 75, 36)):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(1, 0)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                sheet.write_string(i, j, cell, bold if i == 0 else None if cell else box)
    return file.getvalue()


def read_sheet(path: Path) -> Filled:
    """A CSV or Excel answer sheet. Whatever is wrong with it, the error is a ValueError that says so."""
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError("it is not a CSV or .xlsx file; open it and save it as one")
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ValueError(f"it cannot be opened ({error.strerror})") from None
    return parse_sheet(content)


def parse_sheet(content: bytes) -> Filled:
    if len(content) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES // 1_000_000} MB")
    rows = _workbook_rows(content) if content.startswith(b"PK") else _csv_rows(content)
    for i, row in enumerate(rows):
        headings = [tidy(cell).casefold() for cell in row]
        if HEADER[0] in headings and HEADER[2] in headings:
            answers = _answers(rows[i + 1 :], headings.index(HEADER[0]), headings.index(HEADER[2]))
            return Filled(answers.pop(STUDENT, "").lstrip("'"), answers.pop(CODE, ""), answers)
    raise ValueError(f"no row has the headings {HEADER[0]!r} and {HEADER[2]!r}")


def _answers(rows: list[list[str]], labels_at: int, answers_at: int) -> dict[str, str]:
    answers: dict[str, str] = {}
    for row in rows:
        if len(row) > max(labels_at, answers_at):
            label, answer = tidy(row[labels_at]).casefold(), tidy(row[answers_at])
            if label and answer and answers.setdefault(label, answer) != answer:
                answers[label] = f"{answers[label][:100]} or {answer}"  # two answers are no answer
    return answers


def _csv_rows(content: bytes) -> list[list[str]]:
    # Numbers and labels are ASCII, so a letter in an older encoding need not cost the whole sheet.
    text = (
        webencodings.decode(content, "utf-8", errors="replace")[0].replace("\r\n", "\n").replace("\r", "\n")
    )
    separator = find_separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [row[:MOST_COLUMNS] for row in itertools.islice(reader, MOST_ROWS)]
    except csv.Error:
        raise ValueError(
            f"it is not regular CSV; look for a stray quote near line {reader.line_num}"
        ) from None
    if separator == "," and rows and len(rows[0]) == len(HEADER):
        # In a text editor, 0,94 or "clay, sand" is easily typed without its quotes.
        return [[*row[:2], ",".join(row[2:]).rstrip(",")] for row in rows]
    return rows


def _workbook_rows(content: bytes) -> list[list[str]]:
    # Not calamine, which allocates every cell up to a stray one in the far corner of a sheet.
    import openpyxl

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MOST_UNPACKED_BYTES
        ):
            raise ValueError("far too large")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheet = book["answers"] if "answers" in book.sheetnames else book.worksheets[0]
            cells = sheet.iter_rows(max_row=MOST_ROWS, max_col=MOST_COLUMNS, values_only=True)
            return [["" if cell is None else as_text(cell) for cell in row] for row in cells]
    except Exception as error:  # a damaged workbook raises whatever its ZIP and XML readers do
        raise ValueError(f"it cannot be opened as a workbook ({error})") from None
