"""What a Python bot pays to read a view's cards, for each way that protobuf could carry them.

Each figure is parsing a batch and turning three lists into cards, as a ratio to one string a list.
"""

import random
import timeit

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from tabulate import tabulate

from hearts_sdk.cards import BY_NAME, DECK, card_set, cards_in

FIELDS = {"hand": 7, "legal": 3, "plays": 24}  # typical sizes
Field = descriptor_pb2.FieldDescriptorProto


def numbers(cards):
    return [card.number for card in cards]


def by_number(values):
    return [DECK[number] for number in values]


# name: type, repeated, write, read
ENCODINGS = {
    "one string": (Field.TYPE_STRING, False, " ".join, lambda s: [BY_NAME[n] for n in s.split()]),
    "repeated string": (Field.TYPE_STRING, True, list, lambda v: [BY_NAME[n] for n in v[:]]),
    "repeated number or enum": (Field.TYPE_UINT32, True, numbers, lambda v: by_number(v[:])),
    "bytes (unreadable)": (Field.TYPE_BYTES, False, lambda c: bytes(numbers(c)), by_number),
    "bit set (unreadable, unordered)": (Field.TYPE_FIXED64, False, card_set, cards_in),
}


def batch_class(kind, repeated):
    file = descriptor_pb2.FileDescriptorProto(name="trial.proto", syntax="proto3")
    view = file.message_type.add(name="View")
    label = Field.LABEL_REPEATED if repeated else Field.LABEL_OPTIONAL
    for number, name in enumerate(FIELDS, 1):
        view.field.add(name=name, number=number, type=kind, label=label)
    file.message_type.add(name="Batch").field.add(
        name="views", number=1, type_name="View", label=Field.LABEL_REPEATED
    )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Batch"))


def costs(kind, repeated, write, read):
    rng, batch = random.Random(1), batch_class(kind, repeated)
    views = [{name: write(rng.sample(DECK, n)) for name, n in FIELDS.items()} for _ in range(1000)]
    data = batch(views=views).SerializeToString()

    def reading(names):
        def work():
            for view in batch.FromString(data).views:
                for name in names:
                    read(getattr(view, name))

        return min(timeit.repeat(work, number=5, repeat=9))

    return reading(["legal"]), reading(FIELDS), len(data)


if __name__ == "__main__":
    results = {name: costs(*encoding) for name, encoding in ENCODINGS.items()}
    rows = [
        [name, *(own / text for own, text in zip(figures, results["one string"], strict=True))]
        for name, figures in results.items()
    ]
    print(tabulate(rows, ["", "reading legal", "reading all", "size"], floatfmt=".2f"))
