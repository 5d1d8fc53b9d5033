"""How a stored file is handed out."""


def download_headers(save_as: str) -> dict[str, str]:
    """Staged HTML holds a template's scripts, so it is never served as a page."""
    kind = "application/pdf" if save_as.endswith(".pdf") else "application/octet-stream"
    return {"Content-Type": kind, "Content-Disposition": f'attachment; filename="{save_as}"'}
