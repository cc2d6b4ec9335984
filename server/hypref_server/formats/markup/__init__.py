"""The formats with tags, and gettext's, which serves the same translators."""

from hypref_server.formats.markup.sgml import SGML
from hypref_server.formats.markup.wmt_xml import WMT_XML
from hypref_server.formats.markup.xliff import XLIFF
from hypref_server.formats.po import PO

__all__ = ["MARKUP_FORMATS"]

MARKUP_FORMATS = (XLIFF, WMT_XML, SGML, PO)
