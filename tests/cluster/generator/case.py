"""One program: a function that builds a group of keys and sends them together."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from random import Random

from . import keys as shapes
from .dialect import Host
from .keys import FLAGS, Hole, Key, kind_of, variables
from .lua import Lua
from .text import Scope, Speller

# What the harness passes to each case, in order.
INPUTS = ["redis", "user", "order", "count", *FLAGS, "ids", "meta"]

Maker = Callable[[Scope, Key], str]


@dataclass
class Case:
    name: str
    files: dict[str, str]
    # Its second key is one that a Lua script builds, and not one that the call declares.
    is_script: bool


def write_case(host: type[Host], seed: int, number: int) -> Case:
    dialect = host(Random(f"{host.language} {seed} {number}"))
    return CaseWriter(dialect, f"case{number}").write()


class CaseWriter(Speller):
    def __init__(self, host: Host, name: str) -> None:
        # Go's cases share a package, so their names must differ.
        super().__init__(host, name.replace("case", "_"))
        self.host = host
        self.case = name
        self.is_script = self.random.random() < 0.15

    def write(self) -> Case:
        scope = Scope({name: name for name in INPUTS})
        self.random.choice([self.send] * 3 + [self.delegate, self.through_service])(scope)
        parameters = self.dialect.parameters([(name, kind_of(name)) for name in INPUTS])
        self.define(scope, "entry", [self.case, parameters], scope.lines)
        files = self.host.files(self.case, self.main, self.other, self.shared)
        return Case(self.case, files, self.is_script)

    def forwarded(self, scope: Scope) -> Scope:
        """The caller's side of a call, which may fix some values, or pass one value twice."""
        changes = [
            {},
            {"order": scope.names["user"]},
            {"user": scope.names["order"], "order": scope.names["user"]},
            {"user": self.dialect.literal("{all}")},
            {"order": self.dialect.literal("main"), "count": "7"},
            {"fast": self.dialect.spell("true")},
            {"wide": self.dialect.spell("not", scope.names["fast"])},
        ]
        return scope.bind(**self.random.choice(changes))

    def delegate(self, scope: Scope) -> None:
        self.call_sender(self.forwarded(scope), INPUTS, self.send)

    def call_sender(self, scope: Scope, wanted: list[str], write: Callable[[Scope], None]) -> None:
        inner, name, reference = self.top_level(scope, "Send")
        parameters = self.receive(inner, wanted)
        write(inner)
        self.define(inner, "sender", [name, self.dialect.parameters(parameters)], inner.lines)
        self.add(scope, "return", [f"{reference}({self.passing(wanted, parameters, scope)})"])

    def through_service(self, scope: Scope) -> None:
        """The client and some values are fields of an object, whose method sends the keys."""
        inner, name, reference = self.top_level(scope, "Store")
        kept = ["redis", *self.random.sample(INPUTS[1:], 3)]
        wanted = [variable for variable in INPUTS if variable not in kept]
        fields = [(variable, kind_of(variable)) for variable in kept]
        parameters = self.receive(inner, wanted)
        inner.names |= {variable: self.dialect.spell("field", variable) for variable in kept}
        self.send(inner)
        stores = [
            self.dialect.spell("assign", inner.names[variable], variable) for variable in kept
        ]
        lists = [self.dialect.parameters(fields), self.dialect.parameters(parameters)]
        self.define(inner, "service", [name, *lists, self.host.fields(fields)], stores, inner.lines)
        caller = self.forwarded(scope)
        instance = self.dialect.spell("new", reference, self.passing(kept, fields, caller))
        self.add(scope, "return", [f"{instance}.Run({self.passing(wanted, parameters, caller)})"])

    def send(self, scope: Scope) -> None:
        if self.is_script:
            return self.send_script(scope)
        keys = shapes.group(self.random, self.random.choice([2, 2, 3]))
        if self.random.random() < 0.08:
            return self.send_from_builder(scope, keys)
        if self.random.random() < 0.08:
            return self.send_in_loop(scope, keys)
        if self.random.random() < 0.1:
            self.leave_early(scope)
        style = self.random.choice([self.send_each, self.send_list, self.send_transaction])
        if style != self.send_each and self.random.random() < 0.45:
            keys[-1] = shapes.per_item(self.random, keys[-1])
            keys = keys[-self.random.choice([1, 2]) :]
        style(scope, keys, self.maker(scope, keys))

    def leave_early(self, scope: Scope) -> None:
        """On one setting of a flag the keys are never sent, so their faults there are none."""
        # Callers may fix the other flag, and then nothing would ever be sent.
        test = scope.names["wide"]
        test = self.random.choice([test, self.dialect.spell("not", test)])
        self.add(scope, "if", [test], self.dialect.statement("give up", []))

    def send_from_builder(self, scope: Scope, keys: list[Key]) -> None:
        """One function makes two keys, and hands them back together."""
        inner, name, reference = self.top_level(scope, "Both")
        wanted = variables(keys[0] + keys[1])
        parameters = self.receive(inner, wanted)
        values = [self.text(inner, key) for key in keys[:2]]
        shape = self.random.choice(["pair", "record"])
        operands = [name, self.dialect.parameters(parameters), *values]
        self.define(inner, f"{shape} builder", operands, inner.lines)
        names = [self.name("v"), self.name("v")]
        call = f"{reference}({self.passing(wanted, parameters, scope)})"
        self.add(scope, f"unpack {shape}", [*names, call])
        self.add(scope, "send two", [scope.names["redis"], "", "2", *names])

    def send_in_loop(self, scope: Scope, keys: list[Key]) -> None:
        """Each round sends a group of its own, whose first key may be left from the round before."""
        item = self.name("item")
        block = scope.block(user=item)
        first, second = (self.text(block, key) for key in keys[:2])
        if self.random.random() < 0.3:
            kept = self.store(scope, self.text(scope, keys[0]), "variable")
            self.add(block, "send in loop", [scope.names["redis"], kept, second])
            self.add(block, "assign", [kept, first])
        else:
            self.add(block, "send in loop", [scope.names["redis"], first, second])
        self.add(scope, "plain for", [item, scope.names["ids"]], block.lines)
        self.add(scope, "give up", [])

    def maker(self, scope: Scope, keys: list[Key]) -> Maker:
        """A way to build each key. Most share one builder for the start that the keys share."""
        columns = zip(*keys, strict=False)
        common = takewhile(lambda parts: set(parts) == {parts[0]} - {Hole("item")}, columns)
        head = tuple(parts[0] for parts in common)
        head = self.random.choice([head, self.cut(head)[0]])
        whole = (*head, Hole("rest"))

        def given_rest(call: Callable[[Scope], str]) -> Maker:
            return lambda at, key: call(at.bind(rest=self.text(at, key[len(head) :])))

        match self.random.choice(["apart", "apart", "stem", "function", "object", "closure"]):
            case "stem":
                stem = self.local(scope, head)
                return lambda at, key: self.text(
                    at.bind(stem=stem), (Hole("stem"), *key[len(head) :])
                )
            case "function":
                return given_rest(self.function_for(scope, whole))
            case "object":
                instance, call = self.object_for(scope, head, (Hole("rest"),))
                name = self.store(scope, instance)
                return given_rest(lambda at: name + call(at))
            case "closure":
                name, body = self.name("make"), self.returning(scope.block(rest="rest"), whole)
                self.add(
                    scope, "closure", [name, self.dialect.parameters([("rest", "text")])], body
                )
                return given_rest(lambda at: f"{name}({at.names['rest']})")
        return self.text

    def meddle(self, scope: Scope) -> None:
        """Sometimes changes a variable between one key and the next."""
        if self.random.random() > 0.15:
            return
        user, order, count = (scope.names[name] for name in ["user", "order", "count"])
        target, value = self.random.choice(
            [
                (user, order),
                (order, user),
                (user, self.flat(scope, (Hole("user"), "x"))),
                (user, self.dialect.spell("identity", user)),
                (count, f"{count} + 1"),
            ]
        )
        change = self.dialect.statement("assign", [target, value])
        if self.random.random() < 0.4:
            change = self.dialect.statement("if", [scope.names["wide"]], change)
        scope.lines += change

    def send_each(self, scope: Scope, keys: list[Key], make: Maker) -> None:
        values = []
        for key in keys:
            value = make(scope, key)
            values.append(self.store(scope, value) if self.random.random() < 0.6 else value)
            self.meddle(scope)
        construct = "send two" if len(keys) == 2 and self.random.random() < 0.4 else "send each"
        operands = [scope.names["redis"], ", ".join(values), str(len(keys)), *values]
        self.add(scope, construct, operands)

    def items(self, scope: Scope) -> str:
        words = ", ".join(map(self.dialect.literal, self.random.sample(shapes.WORDS, 2)))
        return self.random.choice([scope.names["ids"]] * 2 + [self.dialect.spell("list", words)])

    def each_key(self, scope: Scope, keys: list[Key], make: Maker, use: str, target: str) -> None:
        """Adds a `use` statement for each key: in a loop, under a condition, or plainly."""
        for position, key in enumerate(keys):
            item = self.name("item")
            block = scope.block(item=item)
            self.add(block, use, [target, make(block, key)])
            if "item" in variables(key):
                self.add(scope, "for", [item, self.items(scope)], block.lines)
            elif position == 2 and self.random.random() < 0.5:
                self.add(scope, "if", [scope.names[self.random.choice(FLAGS)]], block.lines)
            else:
                scope.lines += block.lines
            self.meddle(scope)

    def send_list(self, scope: Scope, keys: list[Key], make: Maker) -> None:
        is_looped = "item" in variables(keys[-1])
        if self.random.random() < 0.5 or (is_looped and not self.can("map")):
            listed = self.store(scope, "", "empty list")
            if self.random.random() < 0.25:
                self.add(scope, "append and undo", [listed, self.dialect.literal("{decoy}")])
            self.each_key(scope, keys, make, "append", listed)
        else:
            fixed = ", ".join(make(scope, key) for key in keys[: len(keys) - is_looped])
            listed = self.dialect.spell("list", fixed)
            if is_looped:
                each = make(scope.inline(item="item"), keys[-1])
                mapped = self.dialect.spell("map", "item", self.items(scope), each)
                listed = self.dialect.spell("chain", listed, mapped) if fixed else mapped
            listed = self.store(scope, listed)
        if self.random.random() < 0.3:
            listed = self.store(scope, self.dialect.spell("copy", listed))

        def send(at: Scope) -> None:
            self.add(at, "send list", [at.names["redis"], at.names["keys"]])

        if self.random.random() < 0.3:
            self.call_sender(scope.bind(keys=listed), ["redis", "keys"], send)
        else:
            send(scope.bind(keys=listed))

    def send_transaction(self, scope: Scope, keys: list[Key], make: Maker) -> None:
        block = scope.block()
        self.each_key(block, keys, make, "queue", "pipe")
        self.add(scope, "transaction", [scope.names["redis"], "pipe"], block.lines)

    def send_script(self, scope: Scope) -> None:
        declared, used = shapes.group(self.random, 2)
        if self.random.random() < 0.35:
            used = (Hole("declared"), ":", *shapes.segment(self.random))
        # Lua gets numbers and flags as text, so the host works out the parts that need more.
        passed = [part for part in dict.fromkeys(used) if not isinstance(part, str)]
        passed = [part for part in passed if part != Hole("declared")]
        names = {f"argument{n}": f"ARGV[{n + 1}]" for n in range(len(passed))}
        used = tuple(Hole(f"argument{passed.index(p)}") if p in passed else p for p in used)
        lua, script = Speller(Lua(self.random)), Scope(names | {"declared": "KEYS[1]"})
        lua.add(script, "use", [lua.text(script, used)])
        # Under a shebang the server refuses another slot even on the same node.
        source = "\n".join(["#!lua", *lua.main, "redis.call('STRLEN', KEYS[1])", *script.lines])
        arguments = [self.text(scope, (part,)) for part in passed] or ['"unused"']
        operands = [self.text(scope, tuple(source)), self.text(scope, declared)]
        self.add(scope, "send script", [scope.names["redis"], *operands, ", ".join(arguments)])
