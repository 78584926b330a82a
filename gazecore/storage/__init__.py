"""Atomic writes, versioned archives, CSV input and user directories."""

from gazecore.storage.archive import DECODE_ERRORS, Archive, ArchiveFormat
from gazecore.storage.atomic import (
    atomic_path,
    atomic_write,
    make_directory,
    open_private,
    translate_write_errors,
)
from gazecore.storage.csv_reader import Row, detect_text_encoding, escape_formula, read_table
from gazecore.storage.directories import (
    find_unique_path,
    get_data_directory,
    get_profiles_directory,
    get_recordings_directory,
    get_settings_path,
)
from gazecore.storage.file_format import MAX_HEADER_BYTES, FileFormat
from gazecore.storage.limits import MAX_MEGAPIXELS, check_image_size
from gazecore.storage.native_logging import suppress_native_stderr

__all__ = [
    "DECODE_ERRORS",
    "MAX_HEADER_BYTES",
    "MAX_MEGAPIXELS",
    "Archive",
    "ArchiveFormat",
    "FileFormat",
    "Row",
    "atomic_path",
    "atomic_write",
    "check_image_size",
    "detect_text_encoding",
    "escape_formula",
    "find_unique_path",
    "get_data_directory",
    "get_profiles_directory",
    "get_recordings_directory",
    "get_settings_path",
    "make_directory",
    "open_private",
    "read_table",
    "suppress_native_stderr",
    "translate_write_errors",
]
