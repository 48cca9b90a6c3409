"""What a reply is made of.

Fields are in the order a model should write them: the analysis first, then what follows from it.
`report` is a role's work, and is passed on. `reasoning` is shown to the user and to no other role
but the auditor. Replies are stored in journals, so a new field needs a default.
"""

from typing import Annotated

from msgspec import Meta, Struct

# These bounds steer generation, where the server can enforce them. They are not checked, because
# a sound reply that runs a little long is still sound.
Label = Annotated[str, Meta(extra_json_schema={"minLength": 3, "maxLength": 40})]
Line = Annotated[str, Meta(extra_json_schema={"minLength": 12, "maxLength": 180})]
Short = Annotated[str, Meta(extra_json_schema={"minLength": 30, "maxLength": 600})]
Prose = Annotated[str, Meta(extra_json_schema={"minLength": 120, "maxLength": 1500})]
Answer = Annotated[str, Meta(extra_json_schema={"minLength": 12, "maxLength": 1900})]
Quote = Annotated[str, Meta(extra_json_schema={"maxLength": 200})]
BY_CODE = Meta(extra_json_schema={"readOnly": True})  # no model is asked for such a field
UP_TO_THREE = Meta(extra_json_schema={"maxItems": 3})
ONE_TO_THREE = Meta(extra_json_schema={"minItems": 1, "maxItems": 3})
ONE_TO_SIX = Meta(extra_json_schema={"minItems": 1, "maxItems": 6})


class Reply(Struct, frozen=True):
    def __post_init__(self) -> None:
        if not getattr(self, "report", "-").strip():
            raise ValueError("the report is empty")
