"""The command `edit`, which writes a changed copy of a creature."""

import os
from argparse import ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import CREATURE_HELP, add_command, add_replace_flag
from beastwright.app.cli.inputs import checked_inputs, only_creature, optional_pool
from beastwright.app.cli.output import ending_of
from beastwright.core.creature import save_creature
from beastwright.core.errors import quoted
from beastwright.core.genetics.editing import validated
from beastwright.core.genetics.named_edits import DIAL_NAMES, with_named_dial, with_named_gene
from beastwright.core.genetics.part_identity import identified, with_first_identities
from beastwright.rig.animation.retargeting import retargeted
from beastwright.rig.exporters.output_paths import check_named


def edit(options: Namespace) -> None:
    ending_of(options.out, "an edited creature", "creature")
    with optional_pool(options.pool) as pool:
        creature = only_creature(checked_inputs([options.creature], pool), options.creature)
    before = root = with_first_identities(creature.genome)
    for key, text in options.gene:
        root = with_named_gene(root, key, text)
    for name, text in options.dial:
        root = with_named_dial(root, name, text)
    genome = validated(root)
    edited = retargeted(creature, before, identified(root, before))
    edited = replace(edited, genome=replace(edited.genome, root=genome.root))
    if os.path.realpath(options.creature) != os.path.realpath(options.out):
        edited = replace(edited, id="")  # A pool must not take the copy for its original.
    if not options.replace:
        check_named(options.out, edited)
    save_creature(edited, options.out)
    print(options.out)


def _setting(text: str) -> tuple[str, str]:
    name, _, value = (piece.strip() for piece in text.partition("="))
    if not (name and value):
        raise ArgumentTypeError(f"{quoted(text)} needs a name, an equals sign and a value")
    return name, value


def add_commands(group: Any) -> None:
    example = "edit Gorax.creature --dial menace=0.9 --gene head.horn.count=2 --out Boss.creature"
    parser = add_command(group, "edit", edit, "Write a changed copy of a creature.", example)
    parser.add_argument("creature", metavar="CREATURE", help=CREATURE_HELP)
    for flag, form, does in (
        ("--dial", "NAME=VALUE", f"set one of these from 0 to 1: {', '.join(DIAL_NAMES)}"),
        ("--gene", "KEY=VALUE", "set a gene, such as leg.0.length=1.4 or coat.pattern=spots; genes are set first"),
    ):
        parser.add_argument(flag, type=_setting, action="append", default=[], metavar=form, help=does)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the .creature file to write")
    parser.add_argument("--pool", type=Path, help="look names up in this pool")
    add_replace_flag(parser)
