"""Prints the CPU time of one default run in the course folder that it is started in, whichever release that is."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from rlcourse import train_model
from rlcourse.training import plans

if __name__ == "__main__":
    assignment, model, plan, seed = sys.argv[1:]
    code: dict[str, Any] = {}
    for cell in json.loads(Path("source", assignment, f"{assignment}.ipynb").read_bytes())["cells"]:
        if cell["id"] in ("imports", "train") or (
            cell["cell_type"] == "code" and cell["id"].endswith("-answer")
        ):
            exec("".join(cell["source"]), code)
    start = time.process_time()
    train_model(code[model], code["train"], getattr(plans, plan), int(seed), progress=False)
    print(time.process_time() - start)
