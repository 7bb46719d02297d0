"""One simulated study of each kind, as people save it in many ways. The first of each is the plain one."""

from io import BytesIO

import numpy as np
import pandas as pd

from palate.reading.files.grid import Source
from palate.study import method_demos as demos


def saved(table, name="study.csv", **how):
    if isinstance(table, dict):
        with pd.ExcelWriter(book := BytesIO(), engine="xlsxwriter") as writer:
            for title, sheet in table.items():
                sheet.to_excel(writer, sheet_name=title, index=False)
        return Source("study.xlsx", book.getvalue())
    return Source(name, table.to_csv(index=table.columns.nlevels > 1, **how).encode())


def sheets(table, by):
    return {name: rows.drop(columns=by) for name, rows in table.groupby(by)}


def wide(table, index, columns, values, heading="{}"):
    spread = table.pivot(index=index, columns=columns, values=values)
    names = [
        heading.format(*each) if isinstance(each, tuple) else heading.format(each) for each in spread.columns
    ]
    return spread.set_axis(names, axis=1).reset_index()


def shuffled(table):
    return table.sample(frac=1, random_state=0)


def shelf_life():
    table = demos.shelf_life(40).drop(columns="Liking (1-9)")
    yes, keys = table["Accept"] == "Yes", ["Consumer", "Product"]
    sample = table["Product"] + " day " + table["Day"].astype(str)
    return {
        "long": table,
        "shuffled": shuffled(table),
        "1 and 0": table.assign(Accept=1 * yes),
        "1 and 2": table.assign(Accept=2 - yes),
        "words": table.assign(Accept=np.where(yes, "accept", "reject")).rename(
            columns={"Accept": "Response"}
        ),
        "rejected": table.drop(columns="Accept").assign(Rejected=np.where(yes, "no", "yes")),
        "asked": table.rename(columns={"Accept": "Would you consume it?", "Day": "Storage time (days)"}),
        "age": table.rename(columns={"Day": "Age (days)"}),
        "French": table.set_axis(["Juge", "Produit", "Jours", "Accepté"], axis=1).replace(
            {"Yes": "oui", "No": "non"}
        ),
        "with units": table.assign(Day=table["Day"].map("{} days".format).replace("0 days", "fresh")),
        "with codes": table.assign(Code=pd.factorize(sample)[0] * 37 + 101, Session=table["Day"] // 8 + 1),
        "A and R": table.replace({"Yes": "A", "No": "R"}).rename(columns={"Accept": "Decision"}),
        "J+7": table.assign(Day="J+" + table["Day"].astype(str)).rename(columns={"Day": "Durée de stockage"}),
        "at two temperatures": table.assign(
            Product="Yoghurt", **{"Storage temperature": np.where(table["Product"] == "Plain pack", 10, 4)}
        ),
        "pivoted": table.assign(Day="Day " + table["Day"].astype(str)).pivot(
            index="Consumer", columns=["Product", "Day"], values="Accept"
        ),
        "in names": table.assign(Product=sample).drop(columns="Day"),
        "ages across": wide(table, keys, "Day", "Accept", "Day {}"),
        "bare ages across": wide(table, keys, "Day", "Accept"),
        "samples across": wide(table, "Consumer", ["Product", "Day"], "Accept", "{} day {}"),
        "people across": wide(table, ["Product", "Day"], "Consumer", "Accept"),
    }


def cata():
    table = demos.cata(30)
    terms = table.columns[2:]
    listed = table[["Person", "Product"]].assign(
        Words=[", ".join(terms[row > 0]) for row in table[terms].to_numpy()]
    )
    return {
        "long": table,
        "listed": listed,
        "a form": wide(listed, "Person", "Product", "Words", "Which words describe {}?").drop(
            columns="Person"
        ),
        "pivoted": table.pivot(index="Person", columns="Product").swaplevel(axis=1).sort_index(axis=1),
    }


def rata():
    table = demos.rata(20)
    long = table.melt(["Person", "Product"], var_name="Attribute", value_name="Intensity")
    return {
        "zeros": table.fillna(0),
        "blanks": table,
        "words": table.replace({1: "low", 2: "medium", 3: "high"}),
        "a row for each term": long.fillna(0),
        "ticked terms only": long.dropna(),
    }


def comments():
    table = demos.comments(30).drop(columns="Liking (1-9)")
    return {
        "long": table,
        "shuffled": shuffled(table),
        "another heading": table.rename(columns={"Comment": "Please describe it in your own words"}),
        "products across": wide(table, "Person", "Product", "Comment"),
        "headed across": wide(table, "Person", "Product", "Comment", "Comment_{}"),
        "people across": wide(table, "Product", "Person", "Comment"),
    }


def sorting():
    worded = demos.sorting(20)
    long = worded.melt("Product", var_name="Judge", value_name="Group")
    numbers = long.assign(Group=long["Group"].str[0].astype(int))
    in_turn = numbers.assign(
        Group=numbers.groupby("Judge")["Group"].transform(lambda own: pd.factorize(own)[0] + 1)
    )
    return {
        "people across": worded,
        "long": long,
        "listed": (
            listed := numbers.groupby(["Judge", "Group"])["Product"]
            .agg(", ".join)
            .reset_index(name="Samples")
        ),
        "listed across": wide(listed, "Judge", "Group", "Samples", "Group {}"),
        "products last": worded.iloc[:, ::-1],
        "numbers": shuffled(numbers),
        "numbers and words": numbers.assign(Words=long["Group"].str[3:]),
        "letters across": wide(
            numbers.replace({"Group": dict(enumerate("ABCDEF"))}), "Product", "Judge", "Group"
        ),
        "numbered in turn": wide(in_turn, "Product", "Judge", "Group")
        .set_index("Product")
        .loc[demos.NAMES]
        .reset_index(),
        "products across": wide(
            numbers.assign(Group="G" + numbers["Group"].astype(str)), "Judge", "Product", "Group"
        ),
    }


def napping():
    table = demos.napping(12)
    return {
        "long": table,
        "y first": shuffled(table[["Product", "Y", "X", "Person"]]),
        "with units": table.rename(columns={"X": "X (cm)", "Y": "Y (cm)"}),
        "in French": table.set_axis(["Juge", "Produit", "Abscisse", "Ordonnée"], axis=1),
        "a sheet each": sheets(table, "Person"),
        "another sheet": table.assign(X=600 - 10 * table["Y"], Y=10 * table["X"]),
        "people across": wide(table, "Product", "Person", ["X", "Y"], "{1}_{0}"),
        "numbered": wide(
            table.assign(Person=pd.factorize(table["Person"])[0] + 1), "Product", "Person", ["X", "Y"], "{}{}"
        ),
        "products across": wide(table, "Person", "Product", ["X", "Y"], "{1} {0}"),
    }


def _over_time(across):
    keys = ["Person", "Product", "Attribute"]
    long = across.melt(keys, var_name="Time", value_name="Value")
    long = long.assign(Time=long["Time"].str[:-2].astype(int)).sort_values([*keys, "Time"])
    changed = long[(long.groupby(keys)["Value"].diff() != 0) | (long["Time"] == 30)]
    on = long[long["Value"] == 1]
    spells = on.groupby([*keys, on["Time"].diff().ne(1).cumsum().rename("spell")])["Time"].agg(
        Start="min", Stop="max"
    )
    return long, {
        "times across": across,
        "bare times across": across.rename(columns=lambda name: name.removesuffix(" s")),
        "times backwards across": across.iloc[:, ::-1],
        "marks across": across.replace({1: "x", 0: ""}),
        "long": long,
        "shuffled": shuffled(long),
        "only what is on": on,
        "milliseconds": long.assign(Time=1000 * long["Time"]).rename(columns={"Time": "Time (ms)"}),
        "clock": long.assign(Time=long["Time"].map("0:{:02}".format)),
        "attributes across": wide(long, ["Person", "Product", "Time"], "Attribute", "Value"),
        "switches": changed.assign(Value=changed["Value"].map({1: "on", 0: "off"})).rename(
            columns={"Value": "Status"}
        ),
        "start and stop": spells.assign(Stop=spells["Stop"] + 1).reset_index().drop(columns="spell"),
    }


def tcata():
    return _over_time(demos.tcata(12, products=3))[1]


def tds():
    clicks = demos.tds(12, products=3)
    named = clicks.pivot(index=["Person", "Product"], columns="Time", values="Attribute").reindex(
        columns=demos.SECONDS
    )
    named = named.ffill(axis=1).replace("STOP", None).rename(columns="{} s".format)
    terms = sorted(set(clicks["Attribute"]) - {"STOP"})
    across = pd.concat({term: 1 * named.eq(term) for term in terms}, names=["Attribute"]).reset_index()
    late = pd.concat(
        [clicks.drop_duplicates(["Person", "Product"]).assign(Time=0, Attribute="START"), clicks]
    )
    return _over_time(across)[1] | {
        "clicks": clicks,
        "clicks in Spanish": clicks.replace("STOP", "Parar").set_axis(
            ["Juez", "Muestra", "Tiempo", "Atributo"], axis=1
        ),
        "scored clicks": late.assign(Score=np.arange(len(late)) % 9),
        "durations": clicks.assign(Duration=-clicks["Time"].diff(-1)).query("Attribute != 'STOP'"),
        "clicks after a start": late.assign(Time=late["Time"] + 2.5),
        "names across": named.reset_index(),
        "dominant": named.rename(columns=lambda name: int(name[:-2]))
        .stack()
        .rename("Dominant attribute")
        .reset_index(),
    }


def time_intensity():
    table = demos.time_intensity(6).rename(columns={"Sweetness": "intensity"})
    again = table.assign(Person=table["Person"] + table["Replicate"].astype(str)).drop(columns="Replicate")
    keys = ["Person", "Product", "Replicate"]
    return {
        "long": table,
        "times across": wide(table, keys, "Time (s)", "intensity", "t{}"),
        "bare times across": wide(table, keys, "Time (s)", "intensity"),
        "clock": table.assign(**{"Time (s)": table["Time (s)"].map("0:{:02}".format)}).rename(
            columns={"Time (s)": "Time (min:s)"}
        ),
        "curves across": again.pivot(index="Time (s)", columns=["Product", "Person"], values="intensity"),
        "a sheet for each product": sheets(
            wide(again, ["Product", "Time (s)"], "Person", "intensity"), "Product"
        ),
        "a sheet for each person": sheets(
            wide(again, ["Person", "Time (s)"], "Product", "intensity"), "Person"
        ),
        "named attribute": table.rename(columns={"intensity": "Value"}).assign(Attribute="intensity"),
        "people across": wide(table, [*keys[1:], "Time (s)"], "Person", "intensity"),
    }


LAYOUTS = {
    "shelf-life": shelf_life(),
    "cata": cata(),
    "rata": rata(),
    "comments": comments(),
    "sorting": sorting(),
    "napping": napping(),
    "tds": tds(),
    "tcata": tcata(),
    "time-intensity": time_intensity(),
}
