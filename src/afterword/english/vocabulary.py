"""The English that statements are compared in. Words are listed in one form, and matched by their stems.

A word that is in no list is taken at face value, so a gap here keeps two notes apart and never loses one.
"""

from __future__ import annotations

from afterword.text.terms import terms


def stem(word: str) -> str:
    """A lower-case word's search term, or the word itself if searches ignore it."""
    return next(iter(terms(word)), word)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _classes(groups: str) -> dict[str, str]:
    """Each word's stem, to that of the first in its group."""
    return {stem(word): stem(group.split()[0]) for group in groups.split(",") for word in group.split()}


# Matched as written.
AUXILIARIES = frozenset(
    "is are am was were be been being has have had do does did must should shall will can may".split()
)
PREPOSITIONS = frozenset(
    "in on at for to from by with of as via through into onto within inside during per over".split()
)
FILLERS = (AUXILIARIES - {"was", "were", "will", "can", "may"}) | PREPOSITIONS | frozenset(
    """a an the we our ours us you your i my it its them this that these those there here and then so also
    all every each any always please just simply currently still very really which who whose when whenever where while
    instead both ever itself themselves using going goes gets""".split()
)  # fmt: skip
NEGATIONS = frozenset(
    """not no never none nobody nothing neither nor avoid avoided ban banned forbid forbidden prohibited disallow
    disallowed nicht kein keine nie pas jamais nunca não 不 没""".split()
)
# With the few foreign negations above, enough to notice a changed value in some other languages.
BEFORE_VALUE = frozenset(": = now goes gets ist sind est sont es é è 是 为 は".split())
IRREGULAR = dict(
    pair.split(":")
    for pair in """kept:keep sent:send built:build written:write wrote:write ran:run held:hold made:make got:get done:do
    given:give taken:take shown:show paid:pay chosen:choose chose:choose found:find begun:begin frozen:freeze
    thrown:throw hidden:hide people:person retention:retain expiry:expire expiration:expire deployment:deploy
    storage:store delivery:deliver failure:fail ownership:own owner:own valid:expire lasts:expire lifetime:expire
    reachable:reach accessible:reach available:reach wide:width high:height tall:height
    added:add adding:add rebuilt:rebuild spoken:speak drawn:draw meant:mean told:tell sold:sell""".split()
)

# Verbs that only tie a subject to its value, so that any can stand for another: "lives in", "is kept in", "uses".
LINKING_VERBS = _stems(
    """use run keep store live reside sit locate find put place get make do happen occur take come set define hold need
    require host base power handle belong listen express follow stay remain retain configure rely carry perform
    execute operate exist declare specify speak persist arrive treat fire appear"""
)
STORING_VERBS = _stems("store keep live reside hold retain persist save write record put")
# These fit any subject, so sharing one says nothing.
LIGHT_VERBS = _stems("use run get make do take need")
# Before "in", these answer one question.
PLACING_VERBS = _stems("store keep live reside sit locate host persist save put go")
# Words that one wording may leave out, but that differ from each other: "the billing (service)" is not "the billing job".
GENERIC_NOUNS = _stems(
    """service app server job task file directory tool library package framework system process value number name format
    style convention policy rule setting version level size length amount total count period window schedule rota team
    code project repository codebase branch channel table column field entry call request time unit item data content
    type way access instance rate database port bucket endpoint header flag variable module command script region
    timezone language protocol algorithm provider platform suite pipeline run row report record build"""
)
GENERIC_VERBS = _stems(
    """send report write build serve manage give provide return show save apply include contain add go work implement
    represent measure record publish expose print create ship deploy talk track maintain enforce schedule format encode
    communicate connect install pass"""
)
OMISSIBLE = GENERIC_NOUNS | GENERIC_VERBS | _stems("automatic individual exact whole entire actual standard")
SAME = _classes(
    """start begin prefix, end finish, delete remove purge, check validate verify, choose pick select, prefer favour favor,
    show display, create generate produce, send emit deliver, change modify edit alter, maximum max cap ceiling, minimum min,
    database db, repository repo, directory folder dir, configure config, documentation docs doc, app application,
    environment env, production prod, development dev, dependency dep, id identifier, character char, message msg,
    allow permit can may, before prior, above exceed, below under, big large, quick fast,
    authentication auth, specification spec, argument arg, parameter param, kubernetes k8s, postgres postgresql,
    javascript js, typescript ts, only solely exclusively, about around roughly approximately,
    approve signoff, need require mandatory compulsory, expire ttl, retry reattempt,
    image picture, email mail, error exception, reject refuse, rotate renew,
    fetch retrieve, reset wipe, compute calculate, reply respond response, colour color, cancel abort"""
)  # fmt: skip
OPPOSITES = tuple(
    _stems(group)
    for group in """before after, enable disable, above below, minimum maximum, run skip, allow deny block reject,
    optional need, manual automatic create,
    public private, sync async synchronous asynchronous background, ascending descending, true false, include exclude,
    uppercase lowercase, mutable immutable, show hide mask, visible invisible hide, open close, encourage discourage,
    keep delete discard, accept reject, sensitive insensitive, encrypted plaintext unencrypted, free paid, eager lazy,
    singular plural, strict lenient, poll push, merge rebase squash, internal external, warn fail""".split(",")
)
# What a fact is limited to. Two notes that name different ones are about different things.
SETTINGS = _stems(
    """production staging development preview sandbox ci locally windows macos linux ios android mobile desktop frontend
    backend weekday weekend"""
)
# A number after one of these says which one is meant; after any other word it is a value.
NUMBERED = _stems(
    """note item memory fact number entry step issue ticket bug case phase stage part row line rule task record message
    event example round batch migration writer worker thread process"""
)
# Verbs that take many objects at once, so that a second object adds to the first.
ADDITIVE = _stems(
    """support accept include contain add fix skip provide offer expose allow fail cover import test like own need ignore
    list show track monitor"""
)
# Verbs whose object has one subject, so that a second subject replaces the first.
EXCLUSIVE = _stems("own lead maintain manage handle power host")
COMMANDS = _stems("use run prefer keep put store set write deploy install call name add make send return build pin")
ENDINGS = frozenset(
    """dropped stopped retired deprecated removed abandoned abolished scrapped ditched
    discontinued lifted gone previously formerly""".split()
)
CHANGES = ENDINGS | frozenset(
    """now nowadays anymore moved switched migrated changed renamed replaced replaces superseded supersedes upgraded
    downgraded bumped raised lowered increased decreased reduced shortened extended lengthened doubled halved reverted
    relocated rescheduled became swapped ported rewritten rewrote tightened relaxed cut updated henceforth""".split()
)
# Tools that do one job, and units or formats for one kind of value. A project usually has one of each.
RIVALS = _classes(
    """postgres mysql mariadb sqlite mongodb oracle cockroachdb, npm pnpm yarn bun, pip poetry uv pipenv conda,
    jest vitest mocha jasmine, pytest unittest, webpack vite esbuild rollup parcel turbopack, react vue svelte angular,
    jenkins circleci travis buildkite, aws gcp azure heroku, maven gradle bazel, tab space, django flask fastapi,
    cypress playwright selenium puppeteer, flake8 pylint ruff eslint biome prettier oxlint, mypy pyright,
    sphinx mkdocs docusaurus, elasticsearch opensearch solr meilisearch typesense algolia, kafka rabbitmq sqs nats,
    redis memcached valkey, stripe braintree adyen paypal, sendgrid mailgun postmark ses, vercel netlify,
    terraform pulumi cloudformation, nginx caddy traefik haproxy, prisma drizzle typeorm sequelize knex,
    redux zustand mobx, sass tailwind bootstrap, datadog grafana splunk, jira trello asana, github gitlab bitbucket,
    graphql grpc soap, mile metre meter kilometre km, gram kilogram kg pound, celsius fahrenheit, json xml yaml toml protobuf,
    float decimal integer uuid ulid"""
)
