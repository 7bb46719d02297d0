"""What headings mean, in English, French, Spanish and German and in the usual panel software."""

import re
import unicodedata
from functools import lru_cache

RATING_KINDS = ("overall", "liking", "score", "liking of", "rank", "intent", "aspect")
"""Kinds of heading that hold a rating, the best default aspect first."""
SESSION_KINDS = ("session", "day", "replicate")

_FILLER = (
    "(?:id|code|codigo|no|nr|n|num|number|numero|nummer|unique|ref|identifier|identifiant|identificador|"
    "identification|kennung|label|key|index|de|du|del|dela|s|en|test|taste|tasting|tested)"
)
_NAME = "(?:name|nom|nombre|bezeichnung|description|libelle)"
PERSON = (
    "consumer|panell?ist[ae]?|panelmember|judge|assessor|respondent|subject|participante?|taster|tester|"
    "rater|evaluator|person|user|customer|farmer|volunteer|expert[oe]?|cons|resp|subj|juge|consommateur|"
    "sujet|degustateur|repondant|evaluateur|consumidor|juez|catador|evaluador|encuestado|sujeto|"
    "verbraucher|konsument|prue?fer|prue?fperson|proband|teilnehmer|testperson|verkoster|befragter?|"
    "consumatore|assaggiatore|giudice|provador|julgador"
)
PRODUCT = (
    "product|prod|sample|samp|item|stimulus|treatment|trt|prototype|formulation|recipe|variety|cultivar|produit|"
    "echantillon|recette|variete|producto|muestra|tratamiento|variedad|produkt|probe|muster|sorte|"
    "traitement|behandlung|prodotto|campione|produto|amostra|tratamento"
)
_FOOD = (
    "brew|wine|beer|cider|coffee|tea|juice|cheese|yogh?o?urt|bread|biscuit|cookie|chocolate|drink|beverage|food|"
    "dish|brand|formula|genotype|vin|biere|fromage|yaourt|marque|vino|cerveza|queso|marca|wein|bier|kae?se|marke"
)
_SESSION = "session|sess|sitting|seance|sesion|sitzung|flight"
_DAY = "day|week|visit|round|wave|date|jour|semaine|dia|semana|fecha|tag|woche|datum|termin|runde"
_REPLICATE = "rep|repl|replicate|replica|replication|repetition|repeat|repeticion|wiederholung|wdh|durchgang"
_LIKING = (
    r"lik(e|ed|ing|eability)|accept\w*|h[ea]doni\w*|pleasant\w*|palatability|enjoy\w*|satisfaction|prefer\w*|oal?|"
    r"appreci\w*|aim(e|ez)|plaisir|gust[oa]|agrado|acepta\w*|aprecia\w*|\w*gefall\w*|gefae?llt|\w*akzeptanz|"
    r"\w*beliebtheit|prae?ferenz|gradimento|aceita\w*"
)
_OVERALL = r"overall|ovl|global[e]?|general[e]?|gesamt\w*|insgesamt|complessiv[oa]|geral"
_SCORE = (
    "score|scores|rate|rating|ratings|notez|califique|bewerten|note|notation|grade|mark|stars|points|"
    "opinion|nota|puntuacion|puntaje|calificacion|valoracion|bewertung|punkte|urteil|schulnote"
)
_ASPECT = (
    r"flavou?r|taste|aftertaste|aroma|odou?r|smell|texture|appearance|look|colou?r|mouthfeel|tenderness|"
    r"juiciness|sweetness|saltiness|creaminess|crunchiness|freshness|consistency|quality|gout|saveur|odeur|arome|"
    r"aspect|apparence|couleur|tendrete|jutosite|qualite|sabor|olor|textura|apariencia|aspecto|terneza|jugosidad|"
    r"calidad|geschmack|geruch|textur|aussehen|farbe|konsistenz|mundgefue?hl|zartheit|saftigkeit|qualitae?t"
)
_ABOUT_PEOPLE = (
    r"age|gender|sex|income|education|occupation|ethnicity|nationality|frequency|freq|consumption|usage|"
    r"household|children|smoker|bmi|sexe|genre|csp|revenus?|frequence|consommation|edad|sexo|genero|ingresos|"
    r"frecuencia|consumo|alter|altersgruppe|geschlecht|einkommen|bildung|beruf|\w*hae?ufigkeit|how often|"
    r"how old|how many|life ?stage|marital|employment|(usual|main|regular|current) brand|brand (used|bought)"
)
_PLACE = "country|region|city|site|location|cent(re|er)|market|pays|ville|pais|ciudad|land|stadt|ort|standort"
_MEAN = (
    "mean|means|average|averages|avg|median|mediane|mediana|std|st ?dev|std ?dev|standard deviation|"
    "std ?err(or)?|standard error|variance|moyenne|moy|ecart ?type|promedio|desviacion( tipica| estandar)?|"
    "mittelwert|durchschnitt|standardabweichung|grand total|subtotal|total general|gesamtergebnis|summe"
)


def _only(stem: str, filler: str = _FILLER) -> str:
    """The stem with nothing but words such as "id" and "number" around it."""
    return f"{filler}{{0,3}}(?:{stem}){filler}{{0,3}}"


_WEIGHT = (
    "wgts?|wghts?|wt|weighting|weight(?:ing)?factor|(?:survey|sampling|case|respondent|final|rim|design)weights?|"
    "(?:poids|coef(?:ficient)?)deredressement|ponderation|ponderacion|ponderador|gewichtung(?:sfaktor)?"
)
_JOINED_MEAN = _MEAN.replace(" ?", "").replace(" ", "")

# Whole headings, without their spaces, so that `PanelistID` and `Prüfernummer` need no entries of their own.
_WHOLE = {
    "personal": (
        f"(?:{PERSON}|recipient|display|first|last|full|given|family|sur|nick|middle|your|vor|nach|pre)"
        f"{{1,3}}{_NAME}|{_NAME}(?:du|del|des|of)?(?:{PERSON}|complet|completo|defamille|etprenom|prenom|yapellidos?)"
        "|apellidos?|initials|ipaddress"
    ),
    "name": _NAME.replace("|description", ""),
    "consumer": _only(PERSON) + "|cj|nj|pid|uid|(?:response|submission)id",
    "product": _only(PRODUCT, f"(?:{_FILLER}|{_NAME})"),
    "food": _only(_FOOD, f"(?:{_FILLER}|{_NAME})"),
    "code": _only(f"(?:{PRODUCT})?(?:blind|blinding|blinded|(?:3|three)digit|random)") + "|code|codigo|cp",
    "id": "id|no|nr|n|num|number|numero|nummer|identifiant|ident",
    "replicate": _only(_REPLICATE),
    "session": _only(_SESSION, f"(?:{_FILLER}|{_NAME})"),
    "day": _only(f"(?:session)?(?:{_DAY})"),
    "position": (
        _only(
            f"(?:{PRODUCT}|serving|serve|presentation|design|servier)?(?:position|pos|order|sequence|seq|ordre|orden|"
            "posicion|reihenfolge|serving)(?:de|of)?(?:presentation|service|presentacion|servicio|passage|serving)?"
        )
        + "|rangde(?:presentation|service|degustation)|(?:block)?(?:pres|samp)(?:position|pos|order)"
    ),
    "attribute": _only(
        "attribute?|question|variable|descriptor|descripteur|trait|aspect|measure|parameter|characteristic|criterion|"
        "critere|atributo|pregunta|merkmal|frage|eigenschaft",
        f"(?:{_FILLER}|{_NAME}|text)",
    ),
    "value": "values?|response|answer|result|valeur|reponse|valor|respuesta|wert|antwort",
    "option": f"(?:option|opcion|package(?:item)?|{PRODUCT})(?:[a-h]|[1-9])",
    "choice": (
        "(?:rank|ranked|choice|place|rang|choix|puesto|platz|wahl)[0-9]{1,2}|(?:[0-9]{1,2}(?:st|nd|rd|th|er|"
        "e|eme|o)|[0-9](?=[a-z])|first|second|third|fourth|fifth|sixth|premier|deuxieme|troisieme|quatrieme|"
        "primer[oa]|segund[oa]|tercer[oa]|erste|zweite|dritte)(?:choice|place|preference|choix|opcion|lugar|"
        "wahl|platz)?"
    ),
    "result": _only("cluster|segment|classe|cluster(?:membership)?|kmeans|ward"),
    "summary": f"(?:overall|row|column)?(?:{_JOINED_MEAN})(?:score|rating|liking|generale)?",
    "tally": (
        "total|totals|totaux|sum|somme|suma|gesamt|count|anzahl|min|max|minimum|maximum|sd|se|sem|media|mw"
    ),
    "demographic": _only(_PLACE) + f"|group|groupe|grupo|gruppe|{_WEIGHT}",
    "admin": (
        "status|progress|finished|start|end|time|heure|hora|zeit|row|obs|index|unnamed[0-9]+|booth|cabine|"
        "station|(?:test|project|study|section|design|collector|survey)(?:name|id|number|code|type)?|"
        "sampleset(?:number)?|sampletype|block(?:num|number|no)?|trialname|(?:user)?language|distributionchannel|externalreference|"
        "version"
    ),
}
# Words anywhere in a heading. The first kind that matches wins.
_WORDS = {
    "personal": (
        r"e ?mail|mail|courriel|correo|phone|telephone|telefono?|tel|mobile|address|adresse|direccion|"
        r"anschrift|(first|last|full|display|user) name|birth ?date|date of birth|dob|naissance|nacimiento|"
        r"geburtsdatum|post ?codes?|postal\w*|zip|zipcode|plz|postleitzahl|postn(umme)?r|eircode|pin ?code|"
        r"latitud[eo]?|longitud[eo]|lat|lng|lon|gps\w*|geo ?(loc|lat|lon|point|code|coord)\w*|coords?|coordinates?|"
        r"coordonnees|coordenadas|koordinaten|breitengrad|lae?ngengrad|easting|northing"
    ),
    "admin": (
        r"time ?stamp|horodateur|zeitstempel|marca temporal|duration|(start|end|recorded|completion) (date|"
        r"time)|comments?|commentaires?|comentarios?|kommentare?|remarks?|remarques?|"
        r"bemerkung(en)?|observa[ct]i\w*|why|reasons?|raisons?|pourquoi|motivos?|por que|warum|begrue?ndung|consent\w*"
    ),
    "jar": r"jar|just (about )?right|juste bien|punto justo|genau richtig",
    "cata": r"cata|(check|select|tick|choose|mark) all|cochez tou\w*|marque tod\w*|alle zutreffenden",
    "demographic": _ABOUT_PEOPLE,
    "best": r"best|most (liked|preferred)|(liked|preferred) most|pos|meilleure?|mejor|beste[rs]?",
    "worst": r"worst|least (liked|preferred)|(liked|preferred) least|neg|pire|peor|schlechteste[rs]?",
    "rank": (
        r"rank|ranks|ranking|ranked|rang|rangs|classement|puesto|rango|platz|rangfolge|rangplatz|"
        r"(order of|ordre de|orden de) prefer\w*|preference order"
    ),
    "intensity": r"intensity|intensite|intensidad|\w*intensitae?t|strength|rata",
    "intent": r"purchase|buy|pi|achat|acheter|compra|comprar|kauf\w*|recommend\w*|willingness",
}
_LOOK_ALIKES = str.maketrans("‘’“”‐‒–—−авекмнорстух", "''\"\"-----abekmhopctyx")
_LOSER = (
    "loser|losing|lost|rejected|worse|(not|non|less) (preferred|chosen|liked)|perdante?|perdedor|verlierer|"
    "non prefere|no preferid[oa]|^other( (product|sample))?$"
)
_WINNER = (
    r"winner|winning|won|prefer\w*|prefier\w*|prae?fer\w*|\w*bevorzug\w*|favou?rite?[oa]?|chosen|choice|choose|"
    "picked|pick|selected|better|which .*lik(e|ed) (more|most|best)|choix|choisi|gagnante?|ganador|eleccion|"
    "elegid[oa]|gewinner|sieger|wahl"
)
_NO_PREFERENCE = (
    r"(.* )?(no|without|pas de|aucune|sans|sin|ninguna|no tengo|keine?n?) (prefer|prae?fer|diff?er|untersch)\w*( .*)?|"
    r"(.* )?(neither|both|equal|equally|the same|les deux|ambos|ambas|beide[ns]?|gleich|igual(es)?)( .*)?|"
    "none|same|tied?|draw|either|np|no pref|no choice|no opinion|undecided|not sure|unsure|(i )?(can ?t|cannot|"
    r"don ?t|do not) (decide|choose|tell|know|prefer.*|have a prefer.*)|indif+erente?|aucune?( des deux)?|egalite|"
    "ex aequo|ningun[oa]( de l[oa]s dos)?|empate|keine[sr]?|egal|unentschieden|weder noch"
)
_DIFFERENCE_TESTS = {
    "triangle": r"triangle|triangul\w*|dreieck\w*",
    "duo-trio": "duo ?trio",
    "tetrad": r"tetrad\w*",
    "alternative forced choice": "[234] afc",
    "two-out-of-five": "(two|2) (out )?of (five|5) test|two out of five",
    "A-not-A": "a not a",
    "same-different": "same (or )?different",
}
_DIFFERENCE_ANSWER = (
    "^(is |answered )?(correct|correctly|richtig|acierto|correct[oa]|bonne reponse)"
    r"( (answers?|responses?|y n|yes no|1 0))?( (\w+ )?\d+)?$|^(n|no|number|total) correct$|"
    r"odd (sample|one|product)|^odd$|(which|quel|cual|welche\w*) .*(different|diferente|anders|differs|abweich\w*)|"
    r"abweichende probe|(match\w*|same as) (the )?reference|same (or )?different"
)
BETWEEN_TERMS = re.compile(r"\s*[,;|]\s*")
_ASIDE = re.compile(r"\([^)]*\)?|\b\d+\s*=.*")
_WHOLE_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _WHOLE.items()}
_WORD_PATTERNS = {kind: re.compile(rf"\b(?:{pattern})\b") for kind, pattern in _WORDS.items()}
_RATING_WORD = re.compile(
    rf"\b(?:{_OVERALL}|{_LIKING}|{_SCORE}|{_ASPECT}|{_WORDS['rank']}|{_WORDS['intent']}|intent\w*|jar|cata)\b"
)
_SHEET_FILLER = (
    "(?:s|es|en|n|e|data|donnees|datos|daten|table|list|liste|sheet|info|information|raw|scores?|"
    "details|codes?)"
)
_SHEETS = {
    "experts": (
        "expert[oe]?|experts?panel|trained(?:panel|judge)?|sensory(?:profile|panel)?|senso|qda|da|"
        "descriptive(?:analysis|panel)?|profil(?:e|ing|sensoriel)?|perfil(?:sensorial)?|sensorik|"
        "jury(?:expert)?"
    ),
    "products": (
        f"(?:{PRODUCT})(?:description|descriptor)?|descriptor|descripteur|instrumental|chemistry|physico\\w*|"
        "composition|measurement|rezeptur"
    ),
    "consumers": f"{PERSON}|people|(?:socio|consumer)?demogra\\w*|screener",
    "ratings": f"(?:{PERSON}|overall)?(?:{_LIKING}|{_SCORE}|result|response|hedo)|data|raw|donnees|datos|(?:roh)?daten",
    "cata": "cata|rata|checkallthatapply",
    "codebook": (
        "codebook|codeplan|codebuch|datamap|(?:data)?dictionary|dictionnaire|diccionario|(?:value|variable)?label|"
        "legend|variable|level|question"
    ),
    "summary": f"{_JOINED_MEAN}|summary|pivot\\w*|resume|resumen|synthese|auswertung",
}


def fold(text: str) -> str:
    """Strip case, accents, spaces and look-alike forms. Spellings that fold alike are taken for one id."""
    folded = "".join(unaccented(text).casefold().split())
    return folded if folded.isascii() else folded.translate(_LOOK_ALIKES)


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    # Only Latin accents go: in other scripts a combining mark makes another letter.
    return re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text))


@lru_cache(maxsize=4096)
def words(text: str) -> str:
    """Lower-case words with a space between them: `Q1__OverallLiking` gives `q 1 overall liking`."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unaccented(text[:300].replace("º", "")))
    return " ".join(re.findall(r"\d+|[^\W\d_]+", text.casefold()))


def has(pattern: str, text: str) -> bool:
    """Whether the text holds one of the pattern's words."""
    return re.search(rf"\b(?:{pattern})\b", words(text)) is not None


@lru_cache(maxsize=4096)
def kind(heading: str) -> str:
    """What a heading says that its column holds; empty if it says nothing."""
    text = re.sub(r"^q( \d+)+ (?=\w)", "", words(_ASIDE.sub(" ", heading[:300])) or words(heading))
    joined = text.replace(" ", "")
    if joined == "nr":
        # FIZZ writes NR for the replicate, and a German writes Nr. for a running number.
        return "replicate" if heading.isupper() else "id"
    for name, pattern in _WHOLE_PATTERNS.items():
        if pattern.fullmatch(joined):
            return name
    for name in ("jar", "cata"):  # these are often said in brackets
        if _WORD_PATTERNS[name].search(words(heading)):
            return name
    for name, pattern in _WORD_PATTERNS.items():
        if pattern.search(text):
            return name
    return _rating_kind(text)


def _rating_kind(text: str) -> str:
    liking, overall, aspect = has(_LIKING, text), has(_OVERALL, text), has(_ASPECT, text)
    if aspect:
        return "liking of" if liking else "aspect"
    if overall and (
        liking
        or has(f"{_SCORE}|impres+(ion|ao|ione)|eindruck|evaluation|evaluacion|giudizio", text)
        or " " not in text
    ):
        return "overall"
    if liking:
        return "liking of" if has(r"expect\w*|attendu\w*|esperad\w*|erwart\w*|packag\w*", text) else "liking"
    return "score" if has(_SCORE, text) else ""


def session_label(text: str) -> bool:
    """Whether the text names one session, as `Day 2` and `rep1` do."""
    return re.fullmatch(rf"(?:{_SESSION}|{_DAY}|{_REPLICATE}) (?:\d+|[a-z]|i+)\b.*", words(text)) is not None


def summary_label(text: str) -> bool:
    """Whether the text names a summary, as `Mean` and `Average of Natur` do."""
    return kind(text) == "summary" or re.fullmatch(rf"(?:{_MEAN}) (?:of|de|von) .+", words(text)) is not None


def says_low_is_best(text: str) -> bool:
    """Whether a heading or title explains a reversed scale, as `Liking (1 = like extremely)` does."""
    good = (
        "best|most|like|liked|excellent|very good|love|favou?rite|definitely (would|will)(?! not)|"
        "meilleure?|prefere|tres bon|mejor|me gusta|sehr gut|am besten|beste"
    )
    explained = re.search(
        rf"(?<![\d.,-])1\s*(=|:|-|is|being)\s*(the |le |el )?({good})\b", unaccented(text).casefold()
    )
    return explained is not None or has("schulnoten?|lower is better", text)


def rating_words(text: str) -> tuple[str, ...]:
    """The words of a heading that speak of rating, as `overall` and `liking` do."""
    return tuple(found[0] for found in _RATING_WORD.finditer(words(text)))


def person_label(text: str) -> bool:
    """Whether the text numbers a person, as `Judge 3` and `J003` do."""
    return re.fullmatch(rf"(?:{PERSON}|j|cj) (?:n[or]? )?(?:\d+|[a-z])", words(text)) is not None


def product_label(text: str) -> bool:
    """Whether the text numbers a product, as `Sample B` does."""
    return re.fullmatch(rf"(?:{PRODUCT}|{_FOOD}) (?:n[or]? )?(?:\d+|[a-z])", words(text)) is not None


def sheet_kind(title: str) -> str:
    """The table that a sheet's title promises, `summary`, or nothing."""
    joined = words(title).replace(" ", "")
    fits = (name for name, stem in _SHEETS.items() if re.fullmatch(_only(stem, _SHEET_FILLER), joined))
    return next(fits, "")


def preference_heading(text: str) -> str:
    """`winner` or `loser`, where a heading asks for the product that was preferred or passed over."""
    return "loser" if has(_LOSER, text) else "winner" if has(_WINNER, text) else ""


def says_no_preference(text: str) -> bool:
    return text == "=" or re.fullmatch(_NO_PREFERENCE, words(text)) is not None


def difference_test(text: str) -> str:
    """The difference test that the text names, if any."""
    return next((name for name, pattern in _DIFFERENCE_TESTS.items() if has(pattern, text)), "")


def difference_answer(heading: str) -> bool:
    """Whether a heading asks which sample differs, or whether someone found it."""
    return has(_DIFFERENCE_ANSWER, heading)


def weight_heading(heading: str) -> str:
    """`sure` where a heading can only mean survey weights, `maybe` where it could be a body's too, else empty."""
    joined = words(heading).replace(" ", "")
    if re.fullmatch(r"(?:wt|w|weights?|poids|peso|gewicht)\d?", joined):
        return "maybe"
    named = has(
        "(survey|sampling|case|respondent|final|rim|design|population|raked|raking) weights?", heading
    )
    return "sure" if named or re.fullmatch(rf"(?:{_WEIGHT})\d?", joined) else ""


def is_ideal(text: str) -> bool:
    """Whether a product's name stands for each person's ideal."""
    noun = f"{PRODUCT}|{_FOOD}"
    return re.fullmatch(rf"(?:(?:my|your|{noun}) )*ideale?s?(?: (?:{noun}))?", words(text)) is not None


def attribute_of(heading: str) -> tuple[str, bool]:
    """The attribute that an intensity's heading names, and whether it asks for its ideal."""
    own = re.sub(r"^id (?=\w)| id$", " ideal ", words(heading)).split()
    rest = [
        word
        for word in own
        if not re.fullmatch(rf"ideale?|perceived|actual|int|of|{_WORDS['intensity']}", word)
    ]
    return " ".join(rest), bool({"ideal", "ideale"} & set(own))


_PLAIN_WORDS = re.compile(
    rf"\b(?:{_SCORE}|{_WORDS['rank']}|{_OVERALL}|{PRODUCT}|{_FOOD}|{PERSON}|{_FILLER}|\d+|\w|please|this|that|the|each|"
    r"your|you|how|would|do|of|for|from|to|on|out|scale|point|pt|pts|final|total|given|best|worst|is|ce|cet|le|la|les|"
    r"sur|est[ae]|el|sobre|sie|diese[sn]?|die|das|bitte|von|bis|rep|pre|post|first|second|new|old|raw)s?\b"
)


def names_attribute(heading: str) -> bool:
    """Whether a score or a rank is of something in particular, as in `Bitterness score`, and so may be no liking."""
    text = words(_ASIDE.sub(" ", heading))
    return not has(_LIKING, text) and bool(_PLAIN_WORDS.sub("", text).strip())


def says_liking(heading: str) -> bool:
    """Whether a heading has a word that can only be liking. `Pleasant` and `Satisfied` are also emotions."""
    return has(_LIKING, re.sub(r"pleasant\w*|satisfaction|enjoy\w*|plaisir", "", words(heading)))


_PRAISE = (
    r"liking|liked|likeability|acceptab\w+|acceptance|h[ea]donic|preferences?|preferred|(un)?pleasant(ness)?|"
    r"palatab\w+|enjoy\w*|satisf\w+|tasty|tastiness|tasteful|delicious\w*|yummy|appeti[sz]ing|appealing|disgusting|"
    r"awful|excellent|favou?rite|overall (quality|impression|opinion)|savoureu\w+|delicieu\w+|(des)?agreable|"
    r"appetissant\w*|appreciation|sabros[oa]|delicios[oa]|(des)?agradable|aceptacion|lecker|schmackhaft|akzeptanz"
)
_OUTCOME = (
    r"eaten|drunk|consumed|intake|leftovers?|plate waste|sales|(re)?purchase|(would|to) buy|recommend\w*|wtp|"
    r"willing\w* to pay|mangee?s?|consommee?s?|achat|comid[oa]s?|consumid[oa]s?|compra|gegessen|verzehr\w*|kaufabsicht"
)
_PLAIN_PRAISE = (
    r"(very |too |not )?(good|bad|nice|great|poor|bon(ne)?|mauvaise?|buen[oa]?|mal[oa]|gut|schlecht)"
)


def is_verdict(heading: str) -> bool:
    """Whether it praises a product, or says what people did because they liked it, rather than describe it."""
    text = words(_ASIDE.sub(" ", heading))
    plain = re.fullmatch(rf"(?:(?:{_ASPECT}|tastes) )?{_PLAIN_PRAISE}(?: (?:{_ASPECT}))?", text)
    return bool(plain) or has(f"{_PRAISE}|{_OUTCOME}", text)


def says_overall(heading: str) -> bool:
    """Whether it asks for a verdict on the whole, as `Overall quality` does."""
    return has(_OVERALL, heading) and has("quality|qualite|calidad|qualitae?t|taste", heading)


_OF_CURVES = {
    "label": "labels?|classe?|clase|klasse|etiquette|etiqueta|category|[ck]ategorie|categoria",
    "curve": "(curve|record|series|courbe|curva|kurve)( ?(id|name|no))?|id|name",
    "time": "t|time( ?point)?|seconds?|secs?|minutes?|temps|tiempo|zeit|wave ?(length|number)|position|step",
    "value": "y|value|intensity|force|absorbance|reading|valeur|valor|wert|intensit(e|at)|intensidad",
    "product": "(product|sample)( ?(id|name|no))?",
    "design": "(assessor|panell?ist|judge|subject|expert|consumer|attribute|session|rep(licate)?)( ?id)?",
}


def curve_heading(heading: str) -> str:
    """What a heading says in a table of curves. A unit in brackets, or after an underscore, does not change that."""
    bare = re.sub(r"\s*[(\[].*|_(s|ms|sec|min|nm)$", "", unaccented(heading).casefold()).replace("_", " ")
    return next((role for role, pattern in _OF_CURVES.items() if re.fullmatch(pattern, bare)), "")
