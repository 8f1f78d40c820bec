"""Rebuild a submission as a notebook that has each of the lesson's graded cells exactly once.

The student's code stays in the student's order. The course's own cells come from the course.
"""

from grading.autograde import written
from grading.autograde.defuse import defuse, inert_outputs
from grading.autograde.matching import Piece, match
from grading.course.template import Json, Slot, Template, defined_in
from grading.course.versions import as_begun

SKIP = "demo"  # the tag of cells that are not run
RESTORED = ("given", "test", "question")


def repair(notebook: Json, template: Template, repairs: list[str]) -> Json:
    """Appends a sentence to `repairs` for each thing that was put right."""
    kernel = notebook.get("metadata"), template.metadata
    names = [m.get("kernelspec") if isinstance(m, dict) else None for m in kernel]
    if len({spec.get("name") if isinstance(spec, dict) else None for spec in names}) > 1:
        repairs.append("The notebook named another kernel, and was run with the course's.")
    template = as_begun(template, notebook)
    pieces = match(notebook, template, repairs)
    answers = written.gather(pieces, template, repairs)
    chosen = _solutions(pieces, template, repairs) | _restored(pieces, template, repairs)
    _put_back(pieces, chosen, answers, template, repairs)

    owners = {piece: slot for slot, piece in chosen.items()}
    cells = [_cell(piece, owners.get(piece)) for piece in pieces]
    for i, cell in enumerate(cells):
        cell["id"] = f"cell-{i}"
    metadata = template.metadata | {"rl_course": {"lesson": template.lesson, "repairs": repairs}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _note(repairs: list[str], slot: Slot, what: str) -> None:
    repairs.append(f"{slot.title[0].upper()}{slot.title[1:]} {what}.")


def _solutions(pieces: list[Piece], template: Template, repairs: list[str]) -> dict[Slot, Piece]:
    """Each answer is the last cell that defines it. An untouched stub competes with nothing."""
    definitions = {piece: defined_in(piece.text) for piece in pieces if piece.code}
    chosen: dict[Slot, Piece] = {}
    for slot in template.of_role("solution"):
        rivals = [piece for piece, names in definitions.items() if names & slot.defines]
        rivals = [piece for piece in rivals if piece not in chosen.values()]
        rivals = rivals or [p for p in pieces if p.slot is slot and p not in chosen.values()]
        worked = [piece for piece in rivals if piece.text != slot.released]
        if worked:
            pieces[:] = [p for p in pieces if p in worked or p not in rivals]
        if not rivals:
            continue
        chosen[slot] = last = (worked or rivals)[-1]
        if len(rivals) > 1:
            _note(repairs, slot, "was there more than once; the last one worked on counts")
        if last.slot and last.slot.role in RESTORED:  # typed into one of the course's cells
            pieces.insert(pieces.index(last), Piece(True, last.slot.released, slot=last.slot))
        last.slot = slot
    return chosen


def _restored(pieces: list[Piece], template: Template, repairs: list[str]) -> dict[Slot, Piece]:
    """One copy of each of the course's cells. Code that a student added to one still runs."""
    chosen: dict[Slot, Piece] = {}
    for slot in template.of_role("given", "test", "question"):
        copies = [piece for piece in pieces if piece.slot is slot]
        if not copies:
            continue
        chosen[slot] = Piece(slot.cell_type == "code", slot.source, slot=slot)
        edited = [piece for piece in copies if piece.text not in (slot.released, slot.source)]
        if len(copies) > 1:
            _note(repairs, slot, "was there more than once")
        if edited or any(piece.code != chosen[slot].code for piece in copies):
            _note(repairs, slot, "differed from the course's, which was put back")
        place = pieces.index(copies[-1]) + 1 if slot.role == "test" else pieces.index(copies[0])
        pieces.insert(place, chosen[slot])
        for piece in copies:
            # Answers may rely on given code as it was when the student began.
            outdated = slot.role == "given" and piece.text != slot.source
            if (piece in edited or outdated) and piece.code and slot.role != "question":
                piece.slot = None
            else:
                pieces.remove(piece)
    return chosen


def _put_back(
    pieces: list[Piece],
    chosen: dict[Slot, Piece],
    answers: dict[Slot, Piece],
    template: Template,
    repairs: list[str],
) -> None:
    """Insert what is missing after the cell that precedes it in the lesson."""
    order = [piece.slot.index for piece in pieces if piece in chosen.values() and piece.slot]
    if order != sorted(order):
        repairs.append("Cells were out of order. The code was run in the student's order.")
    previous: Piece | None = None
    solution: Piece | None = None
    present = {piece.slot: piece for piece in pieces}
    for slot in template.slots:
        piece = chosen.get(slot)
        if slot.role == "answer":
            piece = answers[slot]
        elif slot.role in ("prose", "demo", "other"):
            previous = present.get(slot, previous)
            continue
        elif piece is None:
            _note(repairs, slot, "was missing, and was put back")
            text = slot.released if slot.role == "solution" else slot.source
            piece = Piece(slot.cell_type == "code", text, slot=slot)
        if slot.role == "test" and solution:
            if piece in pieces and pieces.index(piece) < pieces.index(solution):
                pieces.remove(piece)
            previous = max(previous or solution, solution, key=pieces.index)
        if piece not in pieces:
            pieces.insert(pieces.index(previous) + 1 if previous else 0, piece)
        chosen[slot] = previous = piece
        solution = piece if slot.role == "solution" else solution


def _cell(piece: Piece, owner: Slot | None) -> Json:
    """No metadata or HTML of the student's survives, and outputs only where a person marks."""
    metadata = dict(owner.metadata) if owner else {}
    slot = piece.slot
    if piece.code or (owner and owner.cell_type == "code"):
        stub = slot is not None and slot.role == "solution" and piece.untouched
        if (
            not piece.code
            or (piece.untouched and slot and slot.role == "demo")
            or (stub and not owner)
        ):
            metadata["tags"] = [SKIP]
        by_hand = owner and owner.role == "solution" and owner.points is not None
        ran: Json = {"execution_count": None, "outputs": inert_outputs(by_hand and piece.outputs)}
        return {"cell_type": "code", "metadata": metadata, "source": piece.text} | ran
    cell = {"cell_type": "markdown", "metadata": metadata, "source": piece.text}
    if not (piece.untouched or (slot and piece.text == slot.source)):
        cell["source"], attachments = defuse(piece.text, piece.attachments)
    else:
        attachments = slot.attachments if slot else {}
    return cell | ({"attachments": attachments} if attachments else {})
