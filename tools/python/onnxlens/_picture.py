from __future__ import annotations

from ._errors import UsageError

_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "mmd": "text/vnd.mermaid"}


class Picture:
    """What `draw` made. A notebook shows it."""

    def __init__(self, format: str, data: bytes) -> None:
        self.format = format
        """svg, png, pdf, dot, mmd, json or html."""
        self.data = data
        """The bytes of its file."""

    @property
    def text(self) -> str:
        """`data` as a string, for all formats but PNG and PDF."""
        if self.format in ("png", "pdf"):
            raise UsageError(f"a {self.format.upper()} is not text; use `data`")
        return self.data.decode()

    def __repr__(self) -> str:
        return f"<Picture: {self.format}, {len(self.data):,} bytes>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        import base64
        import html

        if self.format == "html":
            # The sandbox keeps the page's script away from the notebook.
            frame = 'sandbox="allow-scripts allow-downloads" style="width: 100%; height: 640px; border: 0"'
            return {"text/html": f'<iframe {frame} srcdoc="{html.escape(self.text)}"></iframe>'}
        content = base64.b64encode(self.data).decode() if self.format in ("png", "pdf") else self.text
        return {_MEDIA_TYPES.get(self.format, "text/plain"): content}
