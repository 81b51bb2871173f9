"""The HTML report: `content` queries it, `figures` draws it, and `page` puts it together."""
