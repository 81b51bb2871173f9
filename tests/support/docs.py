"""The files that a page of the docs shows, so that tests run the page's own examples."""

import re

from support.project import REPO

FILE_BLOCK = re.compile(
    r"^```\w*\n(?:--|#) (?P<name>[\w./-]+\.\w+)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL
)


def files_on(page):
    """Path → text of each fenced block that opens with `-- models/x.sql` or `# models/x.yml`.

    `page` is relative to the repository. The opening comment is not part of the text.
    """
    blocks = FILE_BLOCK.findall((REPO / page).read_text(encoding="utf-8"))
    files = dict(blocks)
    assert files, f"{page} shows no file"
    assert len(files) == len(blocks), f"{page} shows a file twice"
    return files


def write_files(project, page, *names):
    """Write the page's files into a `Project`: those in `names`, or else all of them."""
    files = files_on(page)
    for name in names or files:
        project.write(name, files[name])
