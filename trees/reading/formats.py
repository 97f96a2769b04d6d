"""From the bytes of each format to a grid of text (CSV, Excel) or a typed table (Parquet, ARFF).

A grid's index is the number of each row in the file, from 1, as a spreadsheet shows it.
"""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd
import webencodings

from trees.common.names import listing
from trees.common.parameters import check_choice
from trees.reading.cells import as_text
from trees.reading.layout import HEAD_ROWS

_SEPARATORS = "\t;|,"  # the comma last, since it also stands in numbers and sentences
_ARFF_START = re.compile(r"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_ARFF_COMMENT = re.compile(r"^([ \t]*@attribute.*\})[ \t]*%[^'}\n]*$", re.I | re.M)
_ARFF_ATTRIBUTE = r"^([ \t]*@attribute[ \t]+('[^']*'|\"[^\"]*\"|\S+)[ \t]+)"
_ARFF_DATE = re.compile(rf"{_ARFF_ATTRIBUTE}date\b.*", re.I | re.M)
_ARFF_NUMBER = re.compile(rf"{_ARFF_ATTRIBUTE}(?:integer|real|numeric)\b.*", re.I | re.M)


def decode(content: bytes, encoding: str | None) -> str:
    """The text of a file, in the encoding of its byte-order mark if it has one, with "\\n" as its line end.

    An encoding is never guessed: from the odd accent in a table, guessers are wrong as often as right.
    """
    try:
        stated = webencodings.Encoding(encoding, codecs.lookup(encoding or "utf-8"))
        text: str = webencodings.decode(content, stated, errors="strict")[0]
    except LookupError:
        raise ValueError(
            f"There is no encoding {encoding!r}. Common ones are utf-8, cp1252 and utf-16."
        ) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"Line {line} is not {encoding or 'UTF-8'} text. Name its encoding: `encoding='cp1252'` if "
            "Excel saved it in Western Europe or the Americas; else cp1250, cp1251, cp932, gbk, utf-16..."
        ) from None
    if "\0" in text.partition("\n")[0]:
        raise ValueError(
            "The file is not text. If it is UTF-16 with no byte-order mark, pass `encoding='utf-16'`."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def find_separator(text: str) -> str:
    """The separator that cuts the most rows into the same number of cells."""

    def regularity(separator: str) -> int:
        widths = Counter(itertools.islice(_widths(text, separator), HEAD_ROWS))
        return max((count for width, count in widths.items() if width > 1), default=0)

    return max(_SEPARATORS, key=regularity)


def csv_grid(text: str, separator: str) -> pd.DataFrame:
    """Every cell of a CSV file as text."""
    width = max(itertools.islice(_widths(text, separator), HEAD_ROWS), default=1)
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            header=None,
            names=range(max(width, 1)),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(
            f"The file is not regular CSV ({cause}). Look for a stray quote or {separator!r}."
        ) from None
    if text.count("\n") + (not text.endswith("\n")) > len(grid):
        _refuse_stray_quote(text, separator)
    return grid.set_axis(grid.index + 1)


def check_row_lengths(text: str, separator: str, grid: pd.DataFrame, header: int, notes: list[str]) -> None:
    """Refuse a row that runs past the header, and note one that stops short: its cells may have shifted."""
    body = grid.loc[header + 1 :]
    width = next(itertools.islice(_widths(text, separator), header - 1, None)) if header else grid.shape[1]
    beyond = (body.iloc[:, width:].map(str.strip) != "").any(axis=1)
    if beyond.any():
        raise ValueError(
            f"Row {beyond.idxmax()} has more cells than the {width} of the header, row {header}. "
            f"Put quotes around any value with a {separator!r} in it, or pass `separator=CHARACTER` or "
            "`header=ROW` if those were misjudged."
        )
    # Counting separators is far quicker than cutting the rows again, and without quotes it is enough.
    all_full = '"' not in text and text.count(separator) == (grid.shape[1] - 1) * grid.index[-1]
    if not all_full and (body.iloc[:, width - 1] == "").any():
        short = [
            row for row, n in enumerate(_widths(text, separator), 1) if 1 < n < width and row in body.index
        ]
        if short:
            notes.append(f"Row {listing(short, most=3)} has too few cells; the rest were read as missing.")


def _refuse_stray_quote(text: str, separator: str) -> None:
    """A cell may run over several lines, but a stray quote must not swallow the rows up to the next one."""
    reader, line = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for _ in reader:
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"The file is not regular CSV ({error}). Look for a stray quote in line {line}."
        ) from None


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))  # lazily: often only the head is wanted


def _widths(text: str, separator: str) -> Iterator[int]:
    try:
        yield from map(len, csv.reader(_lines(text), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return  # a quote that never closes under this separator; the full parse reports it


def excel_grid(content: bytes, sheet: str | None, notes: list[str]) -> pd.DataFrame:
    """Every cell of a workbook's sheet as text: of the one named, or else of the first with a table."""
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(
            io.BytesIO(content),
            sheet_name=None,
            header=None,
            dtype=object,
            na_filter=False,
            engine="calamine",
        )
    except CalamineError as error:
        raise ValueError(
            f"The file cannot be opened as a workbook ({error}). If it is a ZIP archive, unpack it."
        ) from None
    if sheet is None:
        sheet, *others = [name for name, cells in sheets.items() if min(cells.shape) > 1] or list(sheets)
        if any(sheets[name].size > sheets[sheet].size for name in others):
            raise ValueError(f"The workbook has several tables ({listing(sheets)}). Pass `sheet=NAME`.")
        if len(sheets) > 1:
            notes.append(f"Of the sheets {listing(sheets)}, {sheet!r} was read. `sheet=NAME` picks another.")
    check_choice("sheet", sheet, sheets)
    rows = [list(map(_excel_text, row)) for row in sheets[sheet].to_numpy(object)]
    return pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object)


def _excel_text(value: object) -> str:
    text = as_text(value)
    # A stored number leaves no doubt about its decimal point, and neither must its text: 1.234 might be 1234.
    return text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text


def parquet_table(content: bytes) -> pd.DataFrame:
    """A Parquet file, with the types that it declares."""
    try:
        import pyarrow
    except ImportError:
        raise ImportError("Reading Parquet needs pyarrow: pip install 'classic-trees[parquet]'.") from None
    try:
        table = pd.read_parquet(io.BytesIO(content), engine="pyarrow")
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"The file cannot be opened as Parquet ({error}).") from None
    return table.reset_index(drop=not any(table.index.names))


def is_arff(text: str) -> bool:
    """Whether a text opens as Weka's files do."""
    return _ARFF_START.match(text) is not None


def arff_table(text: str) -> pd.DataFrame:
    """An ARFF file, with the levels that it declares, in their order."""
    import arff

    # Where the library differs from Weka: it knows no dates, which pass through it as text to be read like a
    # CSV column; it cuts the fraction off an "integer"; and it allows no range or comment after a type.
    dated = {name.strip("'\"") for _, name in _ARFF_DATE.findall(text)}
    text = _ARFF_COMMENT.sub(r"\1", _ARFF_NUMBER.sub(r"\1numeric", _ARFF_DATE.sub(r"\1string", text)))
    try:
        relation = arff.loads(text)
    except arff.ArffException as error:
        raise ValueError(f"The file is not valid ARFF. {error}") from None
    table = pd.DataFrame(relation["data"], columns=[name for name, _ in relation["attributes"]], dtype=object)
    for name, kind in relation["attributes"]:
        if isinstance(kind, list):
            table[name] = pd.Categorical(table[name], kind)
        elif name not in dated:
            table[name] = table[name].astype("string" if kind == "STRING" else float)
    return table
