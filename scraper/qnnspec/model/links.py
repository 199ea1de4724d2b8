"""Where the vendor publishes an op's section."""

_SITE = "https://docs.qualcomm.com/doc/80-63442-10/topic"


def section_url(page: str, op: str = "") -> str:
    """`page` is `master` or a backend. The site shows the vendor's newest release only."""
    name = "MasterOpDef" if page == "master" else f"{page.capitalize()}OpDefSupplement"
    return f"{_SITE}/{name}.html" + (f"#{op.lower()}" if op else "")
