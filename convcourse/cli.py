"""The student's command line. Each command imports what it needs, so that --help is quick."""

from argparse import Namespace

from convcourse.command_line import Parser, number, path, run_command
from convcourse.limits import SECONDS


def _check(options: Namespace) -> int:
    from convcourse.notebooks.scoring import check_notebooks

    return check_notebooks(options.notebooks, options.hints, options.timeout)


def _train(options: Namespace) -> None:
    from convcourse.training.command import run

    run(
        options.recipe,
        options.data,
        options.device,
        options.seed,
        options.json,
        options.save,
        float32=options.float32,
        mirror=not options.no_mirror,
    )


def _classify(options: Namespace) -> None:
    from convcourse.training.command import classify

    classify(options.model, options.pictures)


def _download(options: Namespace) -> None:
    from convcourse.data.download import load_cifar10

    print(load_cifar10(options.source, patient=True).notice)


def main() -> None:
    parser = Parser(prog="convcourse", description="A course on convolutional networks.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    check = commands.add_parser("check", help="score assignments from a clean start")
    check.add_argument("notebooks", nargs="+", type=path, metavar="NOTEBOOK")
    check.add_argument(
        "--hints", type=number(int, 0, 999), default=0, metavar="N", help="show the first N hints"
    )
    check.add_argument(
        "--timeout",
        type=number(float, 0.1, 100_000),
        default=SECONDS,
        metavar="SECONDS",
        help="for each part of an exercise (default: %(default)s, as at grading)",
    )
    check.set_defaults(run=_check)

    download = commands.add_parser("download", help="fetch CIFAR-10, however slow the server is")
    download.add_argument(
        "source",
        nargs="?",
        default="",
        metavar="SOURCE",
        help="the address or the path of cifar-10-python.tar.gz (default: the known mirrors)",
    )
    download.set_defaults(run=_download)

    train = commands.add_parser("train", help="train and test a network on CIFAR-10 or your images")
    train.add_argument(
        "--recipe",
        required=True,
        type=str.lower,
        metavar="NAME",
        help="classic, mended, quick, standard or best",
    )
    train.add_argument("--data", type=path, metavar="DIR", help="an image folder, not the download")
    train.add_argument(
        "--device", metavar="D", help="cpu, cuda or mps (default: the best there is)"
    )
    train.add_argument("--seed", type=number(int, 0, 2**32 - 1), default=0, metavar="N")
    train.add_argument("--json", type=path, metavar="FILE", help="where to write the results")
    train.add_argument("--save", type=path, metavar="FILE", help="where to write the model")
    train.add_argument("--float32", action="store_true", help="use no mixed precision")
    train.add_argument(
        "--no-mirror", action="store_true", help="for classes that a mirror changes, like letters"
    )
    train.set_defaults(run=_train)

    classify = commands.add_parser("classify", help="ask a saved model what your pictures show")
    classify.add_argument("model", type=path, metavar="MODEL", help="a file from train --save")
    classify.add_argument("pictures", nargs="+", type=path, metavar="PICTURE")
    classify.set_defaults(run=_classify)
    run_command(parser, lambda options: options.run(options))
