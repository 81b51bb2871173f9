"""dbt 2 is a program, not a library. This runs it, and shapes its results like dbt-core's."""

import json
import subprocess
from types import SimpleNamespace


def invoke(program, root, arguments):
    """What `dbtRunner.invoke` returns, as far as the tests read it."""
    written = root / "target" / "run_results.json"
    written.unlink(missing_ok=True)
    process = subprocess.run([program, *arguments], cwd=root, capture_output=True, text=True)
    entries = json.loads(written.read_text())["results"] if written.exists() else []
    log = process.stdout + process.stderr
    results = [_result(root, entry, log) for entry in entries]
    success = process.returncode == 0
    is_explained = success or any(result.status in ("error", "fail") for result in results)
    exception = None if is_explained else log
    return SimpleNamespace(success=success, result=results, exception=exception)


def _result(root, entry, log):
    name = entry["unique_id"].split(".")[2]
    files = (root / "target" / "compiled").rglob(f"{name[:200]}.sql")
    compiled = next((file.read_text(encoding="utf-8") for file in files if file.is_file()), None)
    is_broken_test = entry.get("message") == "Error"  # Only the log says why.
    return SimpleNamespace(
        node=SimpleNamespace(name=name, compiled_code=compiled),
        status="error" if is_broken_test else entry["status"],
        message=log if is_broken_test else entry.get("message"),
        failures=entry.get("failures"),
    )
