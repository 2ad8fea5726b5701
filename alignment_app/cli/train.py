"""`kgalign train`: fine-tune an encoder once, to use on other graphs without seeds or training."""

import argparse
import shlex
import sys
from pathlib import Path

from alignment_app.cli.inputs import read_problem, retrieval_settings
from alignment_app.cli.terminal import Commands, TerminalProgress
from alignment_app.cli.trials import add_selector_flags
from alignment_app.folders import cache_folder
from reasoning.errors import KgalignError
from reasoning.settings import SAVES_ENCODER, Method
lazy from reasoning.formats.links.output import check_writable
lazy from reasoning.retrieval.learning.encoders import keep_encoder
lazy from reasoning.retrieval.learning.trained import portable_calibration
lazy from reasoning.retrieval.methods import trainer
lazy from reasoning.retrieval.selector import Workspace


def register(commands: Commands) -> None:
    parser = commands.add_parser("train", help="fine-tune an encoder on seeds and save it for other graphs")
    parser.usage = "%(prog)s SOURCE TARGET --seeds FILE --out FOLDER [options]"
    parser.description = "Fine-tune ScaleEA's encoder, or DERA-R's. If it is stopped, the same command resumes it."
    parser.add_argument("source", type=Path, metavar="SOURCE")
    parser.add_argument("target", type=Path, metavar="TARGET")
    parser.add_argument("--seeds", type=Path, metavar="FILE", required=True, help="the links to learn from")
    parser.add_argument("--out", type=Path, metavar="FOLDER", required=True, help="a new folder for the encoder")
    add_selector_flags(parser)
    parser.set_defaults(run=run, method=Method.SCALEEA)


def run(arguments: argparse.Namespace) -> None:
    settings, out = retrieval_settings(arguments), arguments.out
    if settings.method not in SAVES_ENCODER:
        raise KgalignError(f"the method {settings.method} has no encoder to save; choose scaleea or dera-r")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise KgalignError(f"{out}: it exists already; name a new or empty folder")
    check_writable(out.resolve().with_name("encoder.partial"))
    with TerminalProgress() as progress:
        problem = read_problem(arguments, progress)
        trained = trainer(settings.method)(problem, settings, Workspace(progress, cache_folder()))
        if trained.encoder is None:
            raise KgalignError(f"{settings.encoder} is trained already; --encoder takes the model to start from")
        calibration = portable_calibration(trained, problem, settings.candidate_count)
        keep_encoder(trained.encoder, calibration, out.resolve())
    use = f"Use it with --method {settings.method} --encoder {shlex.quote(str(out))}"
    print(*trained.notes, f"Saved the encoder in {out}. {use}", sep="\n", file=sys.stderr)
