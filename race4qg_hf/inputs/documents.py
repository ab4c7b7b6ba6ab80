"""Read a passage from a text, Markdown, HTML, PDF or DOCX file."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.markup import docx_text, html_text, markdown_text
from race4qg_hf.inputs.passage import clean_passage
from race4qg_hf.inputs.pdf import pdf_text
from race4qg_hf.inputs.rows import is_rows_file
from race4qg_hf.inputs.sources import (
    OLD_OFFICE_SIGNATURE,
    ZIP_SIGNATURE,
    Source,
    check_unpacked_size,
    extension,
    open_source,
    open_text,
    peek,
    reading_as,
    source_name,
)

MARKDOWN_EXTENSIONS = (".md", ".markdown")
HTML_EXTENSIONS = (".html", ".htm", ".xhtml")
DOCUMENT_EXTENSIONS = (".txt", *MARKDOWN_EXTENSIONS, *HTML_EXTENSIONS, ".pdf", ".docx")
# A folder's documents in these formats are reported, rather than passed over in silence.
UNREAD_EXTENSIONS = (".doc", ".rtf", ".odt", ".pages", ".epub", ".mht", ".mhtml")
FORMATS = "text, Markdown, HTML, PDF or DOCX"
HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)


def read_document(path: Source) -> str:
    """Return a document's cleaned text; `-` is standard input. Every UserError names the file."""
    name = source_name(path)
    if _is_folder(path):
        raise UserError(f"{name} is a folder, not a document; give a file, or a folder that holds {FORMATS} files.")
    with open_source(path) as stream:
        text = _raw_text(stream, path)
    try:
        passage = clean_passage(text)
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    if not passage:
        raise UserError(f"{name} is empty, or holds only pictures; give at least one English sentence as text.")
    return passage


def find_documents(paths: Iterable[Source]) -> list[str]:
    """Replace each folder by the documents under it, in the order of their names, and list each file once.

    Other paths, and folders without documents, are passed on for `read_document` to report: one spoils no other.
    """
    found: dict[str, str] = {}
    for path in paths:
        files = list(_folder_documents(Path(path))) if _is_folder(path) else []
        for file in files or [os.fspath(path)]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _is_folder(path: Source) -> bool:
    return path != "-" and os.path.isdir(path)  # noqa: PTH112, as Path.is_dir raises on text given as a file name


def _folder_documents(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        # A browser keeps a saved page's frames and scripts in NAME_files.
        folders[:] = sorted(
            (name for name in folders if not name.startswith((".", "__MACOSX")) and not name.endswith("_files")),
            key=_natural_order,
        )
        for name in sorted(files, key=_natural_order):
            if not name.startswith((".", "~$")) and extension(name) in DOCUMENT_EXTENSIONS + UNREAD_EXTENSIONS:
                yield str(Path(parent, name))


def _natural_order(name: str) -> tuple[str, str]:
    """Put chapter2 before chapter10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.lower()), name


def _raw_text(stream: IO[bytes], path: Source) -> str:
    # Content decides before the extension: standard input has none, and files get renamed.
    name, suffix, start = source_name(path), extension(path), peek(stream, 1024)
    if start.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and start):
        with reading_as("a PDF", name):
            return pdf_text(stream, name)
    if is_rows_file(path):
        raise UserError(f"{name} holds data rather than a passage; give {FORMATS}.")
    if start.startswith(OLD_OFFICE_SIGNATURE):
        raise UserError(f"{name} is in an old Office format such as .doc, or has a password; save it as plain .docx.")
    if start.startswith(ZIP_SIGNATURE) or (suffix == ".docx" and start):
        with reading_as("a Word document", name):
            check_unpacked_size(stream, name)
            content = stream.read()
            with zipfile.ZipFile(stream) as archive:
                if not any(member.startswith("word/") for member in archive.namelist()):
                    raise UserError(f"{name} is an archive or a format that can't be read; save it as {FORMATS}.")
            return docx_text(content)
    if start.startswith(rb"{\rtf") or suffix in UNREAD_EXTENSIONS:
        raise UserError(f"{name} is in a format that can't be read, such as RTF or .doc; save it as {FORMATS}.")
    with open_text(stream, name) as file:
        text = file.read()
    if suffix in MARKDOWN_EXTENSIONS:
        with reading_as("Markdown", name):
            return markdown_text(text)
    if suffix in HTML_EXTENSIONS or HTML_START.match(text):
        with reading_as("HTML", name):
            return html_text(text)
    return text
