"""From a file to its rows of cells. Libraries decode, split and unpack."""

from __future__ import annotations

import csv
import io
import itertools
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

import pandas as pd
from bs4 import UnicodeDammit

from eatlab.data import settings
from eatlab.data.reading.layout import Layout, is_blank, letter
from eatlab.data.reading.numbers import PLACEHOLDERS, only_groups_digits, only_groups_in_quotes
from eatlab.data.table import MAX_CELLS, MAX_ROWS
from eatlab.data.text import listed, quoted, suggestion

MAX_FILE_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 600 * 2**20
MAX_COLUMNS = 2000
HEAD_ROWS = 100
# Tried in order, after any byte-order mark. Decoders that guess from letter frequencies misread
# short files: charset-normalizer and chardet both garble some "España" or "Zürich".
_ENCODINGS = ["utf-8", "windows-1252"]
_RESAVE = "Save it as CSV UTF-8 or xlsx, or name its encoding, as in encoding='cp1251'."
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(path: Any, sheet: Any, sep: str | None, encoding: str | None) -> Text | Sheet:
    content = _content(path)
    if isinstance(content, bytes) and content.startswith(_WORKBOOK_STARTS):
        return Sheet(content, sheet)
    if sheet is not None:
        raise ValueError("This is a text file, which has no sheets. Leave out sheet=.")
    return Text(content if isinstance(content, str) else _decoded(content, encoding), sep)


def _content(path: str | os.PathLike[str] | IO[Any]) -> bytes | str:
    if hasattr(path, "read"):
        content = path.read(MAX_FILE_BYTES + 1)
    elif not isinstance(path, str | os.PathLike):
        raise ValueError(f"read_table takes a path or an open file, not a {type(path).__name__}.")
    elif not (file := Path(path).expanduser()).exists() or file.is_dir():
        others = (
            [p.name for p in file.parent.iterdir() if p.is_file()] if file.parent.is_dir() else []
        )
        hint = f" {suggestion(file.name, others)}" if others else ""
        raise FileNotFoundError(f"There is no file {str(path)!r}.{hint}")
    else:
        _check_size(file.stat().st_size, MAX_FILE_BYTES, "file")
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    _check_size(len(content), MAX_FILE_BYTES, "file")
    return content


def _check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(
            f"The {what} is larger than the limit of {limit // 2**20} MB. Save only the rows and "
            "columns that you need."
        )


def _check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table spans {rows:,} rows and {columns:,} columns. The limits are {MAX_ROWS:,} "
            f"rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Delete any stray far cells."
        )


def _decoded(content: bytes, encoding: str | None) -> str:
    if encoding is None:
        return UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup or ""
    try:
        return content.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"The file is not {encoding!r} text ({error}). {_RESAVE}") from error


class Text:
    """Delimited text. `head` is its first rows, and `body` reads the rest at pandas' speed."""

    is_text = True

    def __init__(self, text: str, sep: str | None) -> None:
        text = text.removeprefix("\ufeff").rstrip("\x1a\x00")
        if "\x00" in text or text.lstrip()[:5].lower() in ("<html", "<?xml", "<!doc", "%pdf-"):
            raise ValueError(f"This file is not a table of cells. {_RESAVE}")
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        if hint := re.match(r'"?sep=(.)"?.*', self.text, re.I):
            # An empty line stays in its place, so that rows keep their numbers.
            sep, self.text = sep or hint[1], self.text[hint.end() :]
        self.sep = "\t" if sep == "\\t" else sep or self._sniffed()
        if not isinstance(self.sep, str) or len(self.sep) != 1 or self.sep in '"\n\r':
            raise ValueError(f"sep must be one character, such as ';', not {quoted(sep)}.")
        if self.sep == " ":
            self.text = re.sub(r"(?m)^ +| +$", "", self.text)
        # Where commas part the cells, a point is the decimal mark.
        self.usual_decimal = "." if self.sep == "," else None
        reader = csv.reader(
            (line[0] for line in re.finditer(".*\n?", self.text) if line[0]),
            delimiter=self.sep,
            skipinitialspace=True,
        )
        try:
            self.head, self.line_ends = [], [0]
            for row in itertools.islice(reader, HEAD_ROWS):
                self.head.append(row)
                self.line_ends.append(reader.line_num)
        except csv.Error as error:
            raise ValueError(
                f"Row {len(self.head) + 1} cannot be read ({error}). Look for an unclosed quote."
            ) from error
        _check_shape(self.text.count("\n"), max(map(len, self.head), default=0))

    def _sniffed(self) -> str:
        lines = [line for line in self.text[:20_000].split("\n")[:25] if line.strip()]
        sample = "\n".join(lines[:-1] if len(self.text) > 20_000 and len(lines) > 2 else lines)
        # Spaces part cells only in a file with nothing better, since names have them too.
        half = max(len(lines) / 2, 1)
        marks = [mark for mark in ",;\t|" if sum(mark in line for line in lines) >= half]
        if len(marks) <= 1:
            return marks[0] if marks else " "
        import clevercsv

        dialect = clevercsv.Sniffer().sniff(sample, marks)
        if not dialect or not dialect.delimiter:
            raise ValueError(
                f"Either of {listed(marks)} could part the cells. Say which with sep=."
            )
        return str(dialect.delimiter)

    def _thousands(self, text: str, decimal: str | None) -> str | None:
        """A separator that pandas may strip. Left unchecked, it would read 1,5 as 15."""
        mark = "," if decimal == "." else "."
        if decimal in (None, self.sep) or not any(
            mark in cell for row in self.head for cell in row
        ):
            return None
        is_safe = (
            only_groups_in_quotes(text) if mark == self.sep else only_groups_digits(mark, text)
        )
        return mark if is_safe else None

    def body(
        self, layout: Layout, names: dict[int, str], as_typed: Collection[str], decimal: str | None
    ) -> pd.DataFrame:
        """Indexed by row number. A column comes as numbers if all its cells are plain ones."""
        width = max(map(len, self.head)) + 1
        text = self.text.split("\n", self.line_ends[layout.start])[-1]
        # In a column of words, "NA" is Namibia.
        numeric = {names[k] for k in layout.numeric} - set(as_typed)
        gaps = [spell(word) for word in PLACEHOLDERS for spell in (str.lower, str.upper, str.title)]
        options = {
            "header": None,
            "names": range(width),
            "index_col": False,
            "skip_blank_lines": False,
        }
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", pd.errors.ParserWarning)
                frame = pd.read_csv(
                    io.BytesIO(text.encode("utf-8", "replace")),
                    sep=self.sep,
                    skipinitialspace=True,
                    # While the decimal mark is unknown, only whole numbers may be taken as read.
                    decimal=decimal if decimal and decimal != self.sep else "\x01",
                    dtype={place: object for place, name in names.items() if name in as_typed},
                    thousands=self._thousands(text, decimal),
                    keep_default_na=False,
                    na_values={k: gaps if names.get(k) in numeric else [""] for k in range(width)},
                    low_memory=False,
                    **options,
                )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            line = re.search(r"(line|row) (\d+)", str(error))
            where = f"Row {int(line[2]) + layout.start + (line[1] == 'row')}" if line else "A row"
            raise ValueError(
                f"{where} has an unclosed quote, or more cells than the header. Correct it, "
                "or set sep=."
            ) from error
        frame.index += layout.start + 1
        return layout.select(frame, names, self.is_text)


class Sheet:
    """One sheet of a workbook."""

    is_text, usual_decimal = False, None

    def __init__(self, content: bytes, sheet: str | int | None) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        try:
            if content.startswith(b"PK"):
                _check_unpacked(content)
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            names = [s.name for s in sheets]
            if sheet is None:
                names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            elif settings.is_whole(sheet):
                names = [names[settings.whole_number("sheet", sheet, 1, len(names)) - 1]]
            else:
                names = [settings.choice("sheet", sheet, names)]
            grids = {}
            for name in names:
                grid = book.get_sheet_by_name(name, load_merged_cells=False)
                _check_shape(*(end + 1 for end in grid.end or (0, 0)))
                grids[name] = grid.to_python(skip_empty_area=False)
        except (
            CalamineError,
            zipfile.BadZipFile,
            NotImplementedError,
            EOFError,
            zlib.error,
        ) as error:
            raise ValueError(
                f"The workbook could not be read ({error}). It may be damaged or have a password: "
                "open it and save it again as xlsx or CSV."
            ) from error
        filled = [name for name, rows in grids.items() if _has_table(rows)]
        if len(filled) > 1:
            raise ValueError(
                f"Several sheets hold data: {listed(filled)}. Say which, as in sheet={filled[0]!r}."
            )
        self.rows = grids[filled[0]] if filled else max(grids.values(), key=len, default=[])
        self.head = self.rows[:HEAD_ROWS]

    def body(
        self, layout: Layout, names: dict[int, str], as_typed: Collection[str], decimal: str | None
    ) -> pd.DataFrame:
        frame = pd.DataFrame(self.rows[layout.start :], dtype=object)
        frame.index += layout.start + 1
        return layout.select(frame.where(frame != ""), names, self.is_text).infer_objects()


def _has_table(rows: list[list[Any]]) -> bool:
    """Whether a sheet has two rows of two cells with a digit, unlike a page of notes."""
    wide = (row for row in rows[:HEAD_ROWS] if sum(not is_blank(cell) for cell in row) > 1)
    return sum(any(re.fullmatch(r"\W*\d[\d\W]*", str(cell)) for cell in row) for row in wide) > 1


def _check_unpacked(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(
            sum(part.file_size for part in archive.infolist()),
            MAX_UNPACKED_BYTES,
            "unpacked workbook",
        )
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                # The reader sets aside the whole rectangle, so one far cell could take all memory.
                xml = archive.read(name)
                wide = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml))
                widest = max(
                    wide, key=lambda letters: (len(letters), letters), default=b"Z"
                ).decode()
                columns = next(k + 1 for k in range(18_278) if letter(k) == widest)
                last_cell = xml.rfind(b' r="', 0, max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0))
                rows = re.match(rb' r="[A-Z]*(\d+)', xml[max(last_cell, 0) :][:30])
                _check_shape(int(rows[1]) if rows else 0, columns)
