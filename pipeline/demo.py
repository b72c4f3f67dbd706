from pathlib import Path

from pipeline.stage import DEMO, run
from tawny.base.errors import TawnyError
from tawny.base.params import Params
from tawny.demo.downloads import DATA_SETS, write_data_set
from tawny.demo.folder import write_demo


def main(params: Params) -> None:
    DEMO.mkdir(parents=True, exist_ok=True)
    download = params.data.demo in DATA_SETS
    if Path(params.data.dir).resolve() != DEMO.resolve():
        if download:
            raise TawnyError(f"data.demo={params.data.demo} works with data.dir={DEMO.as_posix()}")
    elif download:
        write_data_set(params.data.demo, params.data.mirror, DEMO)
    else:
        write_demo(DEMO)


if __name__ == "__main__":
    run(main)
