"""PDFium may be called from one thread at a time, whichever document it is about. This is that thread."""

from concurrent.futures import ThreadPoolExecutor

THREAD = ThreadPoolExecutor(1, "pdfium")
