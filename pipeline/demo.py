from pathlib import Path

from pipeline.stage import DEMO, run
from tawny.base.params import Params
from tawny.demo.folder import write_demo


def main(params: Params) -> None:
    DEMO.mkdir(parents=True, exist_ok=True)
    if Path(params.data.dir).resolve() == DEMO.resolve():
        write_demo(DEMO)


if __name__ == "__main__":
    run(main)
