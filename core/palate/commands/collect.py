"""`palate collect`: serve a plan's ballots, or export their answers."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from palate.commands.console import warn
from palate.commands.plan import BALLOT, SERVINGS
from palate.errors import InputError, counted

if TYPE_CHECKING:
    from palate.ballots.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="as `palate plan` wrote it")
    parser.add_argument(
        "--port", type=int, metavar="N", help="by default the last one, 8600 or any that is free"
    )
    parser.add_argument(
        "--host", metavar="ADDRESS", help="open the ballots to that network; 0.0.0.0 is every one"
    )
    parser.add_argument(
        "--session", type=int, metavar="N", help="of the plan; by default the one that was last served"
    )
    parser.add_argument("--until-input-ends", action="store_true", help=SUPPRESS)
    instead = parser.add_argument_group("in place of serving").add_mutually_exclusive_group()
    instead.add_argument("--export", type=Path, metavar="FILE.csv", help="write the answers so far")
    instead.add_argument(
        "--paper", type=Path, metavar="FILE.html", help="write ballots to print, for the free seats"
    )
    instead.add_argument("--free", type=int, metavar="SEAT", help="give an abandoned seat to the next taster")
    instead.add_argument(
        "--close", action="store_true", help="take no more answers, until it is served again"
    )


def run(args: Namespace) -> None:
    from palate.ballots.plan_files import read_ballot, read_servings
    from palate.ballots.store import FILE, Store

    serving = not (args.export or args.paper or args.close) and args.free is None
    unused = [] if serving else ["port", "host", *["session"] * (not args.paper)]
    if given := [f"--{name}" for name in unused if getattr(args, name) is not None]:
        raise InputError(f"{given[0]} is for serving the ballots. Leave it out.")
    if not any((args.folder / name).is_file() for name in (FILE, SERVINGS)):
        raise InputError(f"{args.folder} holds no plan. Write one there with `palate plan`.")
    with Store(args.folder) as store:
        # Answers can be exported whatever has become of the plan's files.
        if (args.folder / SERVINGS).is_file() and (serving or not store.answered):
            store.define(read_ballot(args.folder / BALLOT), read_servings(args.folder / SERVINGS))
        if serving:
            _serve(store, args)
        elif args.close:
            store.close()
            print("The test is closed.")
        elif args.free is not None:
            store.free(args.free)
            print(f"Seat {args.free} is free. Its answers so far are kept.")
        else:
            _write(store, args)


def _serve(store: "Store", args: Namespace) -> None:
    from palate.ballots import listening

    with listening.listen(args.host or listening.LOOPBACK, args.port, store.state.port) as listener:
        store.open(args.session, listener.getsockname()[1])
        warn([] if listening.is_private(listener) else [listening.UNENCRYPTED])
        print(f"URL: {listening.address(listener, store.state.key)}", flush=True)
        if not args.until_input_ends:
            alone = " Only this computer can open it; for phones, add --host." * listening.is_private(
                listener
            )
            print(
                f"Session {store.state.session} of {store.sessions} is open.{alone} Ctrl+C stops it.",
                flush=True,
            )
        listening.serve(store, listener, args.until_input_ends)


def _write(store: "Store", args: Namespace) -> None:
    from palate.ballots.pages import paper
    from palate.commands.out import Out
    from palate.storage.tastings.answers import answers_table

    path = args.export or args.paper
    out = Out(Namespace(command=args.command, out=path))
    if args.export:
        out.write_table(path.name, table := answers_table(store))
        people = counted(table.iloc[:, 0].nunique(), "person", "people")
        print(f"Wrote {counted(len(table), 'row')} from {people} to {path}.")
    elif seats := store.free_seats(session := args.session or store.state.session):
        out.write({path.name: paper(store, seats, session)})
        print(f"Wrote {counted(len(seats), 'ballot')} to {path}.")
    else:
        raise InputError(f"Session {session} has no free seat, so there is no ballot to print.")
