from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Phase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PHASE_UNSPECIFIED: _ClassVar[Phase]
    PHASE_PASS: _ClassVar[Phase]
    PHASE_PLAY: _ClassVar[Phase]
    PHASE_ENDED: _ClassVar[Phase]

class Direction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIRECTION_UNSPECIFIED: _ClassVar[Direction]
    DIRECTION_LEFT: _ClassVar[Direction]
    DIRECTION_ACROSS: _ClassVar[Direction]
    DIRECTION_RIGHT: _ClassVar[Direction]
    DIRECTION_NONE: _ClassVar[Direction]

class Ties(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TIES_UNSPECIFIED: _ClassVar[Ties]
    TIES_DRAW: _ClassVar[Ties]
    TIES_PLAY_ON: _ClassVar[Ties]

class QueenForced(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    QUEEN_FORCED_UNSPECIFIED: _ClassVar[QueenForced]
    QUEEN_FORCED_NEVER: _ClassVar[QueenForced]
    QUEEN_FORCED_ALWAYS: _ClassVar[QueenForced]
    QUEEN_FORCED_WHEN_SAFE: _ClassVar[QueenForced]

class Moon(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MOON_UNSPECIFIED: _ClassVar[Moon]
    MOON_OTHERS_ADD: _ClassVar[Moon]
    MOON_SHOOTER_SUBTRACTS: _ClassVar[Moon]
    MOON_OFF: _ClassVar[Moon]
PHASE_UNSPECIFIED: Phase
PHASE_PASS: Phase
PHASE_PLAY: Phase
PHASE_ENDED: Phase
DIRECTION_UNSPECIFIED: Direction
DIRECTION_LEFT: Direction
DIRECTION_ACROSS: Direction
DIRECTION_RIGHT: Direction
DIRECTION_NONE: Direction
TIES_UNSPECIFIED: Ties
TIES_DRAW: Ties
TIES_PLAY_ON: Ties
QUEEN_FORCED_UNSPECIFIED: QueenForced
QUEEN_FORCED_NEVER: QueenForced
QUEEN_FORCED_ALWAYS: QueenForced
QUEEN_FORCED_WHEN_SAFE: QueenForced
MOON_UNSPECIFIED: Moon
MOON_OTHERS_ADD: Moon
MOON_SHOOTER_SUBTRACTS: Moon
MOON_OFF: Moon

class StartRequest(_message.Message):
    __slots__ = ("protocol_version", "rules", "time_control")
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    TIME_CONTROL_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    rules: Rules
    time_control: TimeControl
    def __init__(self, protocol_version: _Optional[int] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., time_control: _Optional[_Union[TimeControl, _Mapping]] = ...) -> None: ...

class StartResponse(_message.Message):
    __slots__ = ("protocol_version", "wants_ended_hands", "streams", "wants_packed_views")
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    WANTS_ENDED_HANDS_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    WANTS_PACKED_VIEWS_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    wants_ended_hands: bool
    streams: bool
    wants_packed_views: bool
    def __init__(self, protocol_version: _Optional[int] = ..., wants_ended_hands: bool = ..., streams: bool = ..., wants_packed_views: bool = ...) -> None: ...

class TimeControl(_message.Message):
    __slots__ = ("allowance_seconds", "bank_seconds")
    ALLOWANCE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    BANK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    allowance_seconds: float
    bank_seconds: float
    def __init__(self, allowance_seconds: _Optional[float] = ..., bank_seconds: _Optional[float] = ...) -> None: ...

class DecideRequest(_message.Message):
    __slots__ = ("views", "ended_hands", "ended_games", "bank_seconds", "packed_views", "packed_ended_hands")
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    ENDED_HANDS_FIELD_NUMBER: _ClassVar[int]
    ENDED_GAMES_FIELD_NUMBER: _ClassVar[int]
    BANK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PACKED_VIEWS_FIELD_NUMBER: _ClassVar[int]
    PACKED_ENDED_HANDS_FIELD_NUMBER: _ClassVar[int]
    views: _containers.RepeatedCompositeFieldContainer[View]
    ended_hands: _containers.RepeatedCompositeFieldContainer[View]
    ended_games: _containers.RepeatedScalarFieldContainer[int]
    bank_seconds: float
    packed_views: bytes
    packed_ended_hands: bytes
    def __init__(self, views: _Optional[_Iterable[_Union[View, _Mapping]]] = ..., ended_hands: _Optional[_Iterable[_Union[View, _Mapping]]] = ..., ended_games: _Optional[_Iterable[int]] = ..., bank_seconds: _Optional[float] = ..., packed_views: _Optional[bytes] = ..., packed_ended_hands: _Optional[bytes] = ...) -> None: ...

class DecideResponse(_message.Message):
    __slots__ = ("moves", "errors", "notes")
    class ErrorsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    class NotesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    MOVES_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    moves: _containers.RepeatedScalarFieldContainer[str]
    errors: _containers.ScalarMap[int, str]
    notes: _containers.ScalarMap[int, str]
    def __init__(self, moves: _Optional[_Iterable[str]] = ..., errors: _Optional[_Mapping[int, str]] = ..., notes: _Optional[_Mapping[int, str]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ("game", "seed", "phase", "seat", "hand_number", "direction", "hand", "legal", "plays", "played_by", "passed", "received", "points", "scores")
    GAME_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    HAND_NUMBER_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    LEGAL_FIELD_NUMBER: _ClassVar[int]
    PLAYS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_BY_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    game: int
    seed: int
    phase: Phase
    seat: int
    hand_number: int
    direction: Direction
    hand: str
    legal: str
    plays: str
    played_by: _containers.RepeatedScalarFieldContainer[int]
    passed: str
    received: str
    points: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, game: _Optional[int] = ..., seed: _Optional[int] = ..., phase: _Optional[_Union[Phase, str]] = ..., seat: _Optional[int] = ..., hand_number: _Optional[int] = ..., direction: _Optional[_Union[Direction, str]] = ..., hand: _Optional[str] = ..., legal: _Optional[str] = ..., plays: _Optional[str] = ..., played_by: _Optional[_Iterable[int]] = ..., passed: _Optional[str] = ..., received: _Optional[str] = ..., points: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[int]] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("end_score", "max_hands", "ties", "passing", "unpassable", "any_club_opens", "points_on_first_trick", "must_break_hearts", "queen_breaks_hearts", "hearts_instead_of_queen", "may_lead_queen", "queen_forced", "moon", "jack_of_diamonds", "no_tricks")
    END_SCORE_FIELD_NUMBER: _ClassVar[int]
    MAX_HANDS_FIELD_NUMBER: _ClassVar[int]
    TIES_FIELD_NUMBER: _ClassVar[int]
    PASSING_FIELD_NUMBER: _ClassVar[int]
    UNPASSABLE_FIELD_NUMBER: _ClassVar[int]
    ANY_CLUB_OPENS_FIELD_NUMBER: _ClassVar[int]
    POINTS_ON_FIRST_TRICK_FIELD_NUMBER: _ClassVar[int]
    MUST_BREAK_HEARTS_FIELD_NUMBER: _ClassVar[int]
    QUEEN_BREAKS_HEARTS_FIELD_NUMBER: _ClassVar[int]
    HEARTS_INSTEAD_OF_QUEEN_FIELD_NUMBER: _ClassVar[int]
    MAY_LEAD_QUEEN_FIELD_NUMBER: _ClassVar[int]
    QUEEN_FORCED_FIELD_NUMBER: _ClassVar[int]
    MOON_FIELD_NUMBER: _ClassVar[int]
    JACK_OF_DIAMONDS_FIELD_NUMBER: _ClassVar[int]
    NO_TRICKS_FIELD_NUMBER: _ClassVar[int]
    end_score: int
    max_hands: int
    ties: Ties
    passing: _containers.RepeatedScalarFieldContainer[Direction]
    unpassable: str
    any_club_opens: bool
    points_on_first_trick: bool
    must_break_hearts: bool
    queen_breaks_hearts: bool
    hearts_instead_of_queen: bool
    may_lead_queen: bool
    queen_forced: QueenForced
    moon: Moon
    jack_of_diamonds: int
    no_tricks: int
    def __init__(self, end_score: _Optional[int] = ..., max_hands: _Optional[int] = ..., ties: _Optional[_Union[Ties, str]] = ..., passing: _Optional[_Iterable[_Union[Direction, str]]] = ..., unpassable: _Optional[str] = ..., any_club_opens: bool = ..., points_on_first_trick: bool = ..., must_break_hearts: bool = ..., queen_breaks_hearts: bool = ..., hearts_instead_of_queen: bool = ..., may_lead_queen: bool = ..., queen_forced: _Optional[_Union[QueenForced, str]] = ..., moon: _Optional[_Union[Moon, str]] = ..., jack_of_diamonds: _Optional[int] = ..., no_tricks: _Optional[int] = ...) -> None: ...
