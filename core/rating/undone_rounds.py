"""Takes a generation that nobody has rated out of a campaign, and puts it back, for Undo and Redo."""

import json
from typing import NamedTuple

from beastwright.core.pool.briefs import Row
from beastwright.core.pool.store import AMONG
from beastwright.core.rating.campaign import HIGHEST_REMOVED, Campaign


class RoundRows(NamedTuple):
    heat: Row
    entrants: list[int]
    newcomers: list[Row]
    """These are the candidates that no earlier generation has."""
    pictures: list[Row]


def remove_latest_round(campaign: Campaign) -> RoundRows:
    """The caller holds a transaction."""
    store, latest = campaign.pool.store, campaign.latest_round()
    run, key, entrants = store.run, (campaign.id, latest.number), json.dumps(latest.candidates)
    [heat] = run("DELETE FROM heats WHERE brief = ? AND number = ? RETURNING *", *key)
    run(f"DELETE FROM entrants WHERE candidate {AMONG} AND number = ?2", entrants, latest.number)
    newcomers = run(
        f"SELECT * FROM candidates WHERE id {AMONG} AND id NOT IN (SELECT candidate FROM entrants)", entrants
    )
    ids = json.dumps([row[0] for row in newcomers])
    pictures = run(f"SELECT * FROM pictures WHERE candidate {AMONG}", ids)
    run(f"DELETE FROM candidates WHERE id {AMONG}", ids)
    store.set_setting(HIGHEST_REMOVED, max(store.setting(HIGHEST_REMOVED) or 0, *latest.candidates))
    return RoundRows(heat, list(latest.candidates), newcomers, pictures)


def restore_round(campaign: Campaign, rows: RoundRows) -> None:
    """The caller holds a transaction. A candidate keeps its id, unless a merge has taken it."""
    run, number, ids = campaign.pool.store.run, rows.heat[1], {each: each for each in rows.entrants}
    run("INSERT INTO heats VALUES (?, ?, ?, ?)", *rows.heat)
    for row in rows.newcomers:
        free = "SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM candidates)"
        [(ids[row[0]],)] = run(f"INSERT INTO candidates VALUES (({free}), ?2, ?3, ?4) RETURNING id", *row)
    for candidate, *pictures in rows.pictures:
        campaign.set_pictures(ids[candidate], *pictures)
    for candidate in ids.values():
        run("INSERT INTO entrants VALUES (?, ?)", candidate, number)
    campaign.expire_films(number)
