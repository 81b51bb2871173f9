"""The HTML report: `content` queries it, `figures` and `checks` present it, `page` assembles it."""
