import type { Kind } from "../inspector/kind";
import { billiards } from "./billiards";
import { bodies } from "./bodies";
import { emitters } from "./emitters";
import { mechanics } from "./mechanics";

const kinds: Record<string, Kind> = { billiards, discs: bodies, balls: bodies, emitters, mechanics };
const plainKind: Kind = {};

/** A kind that is not listed here gets all of its controls from its schema. */
export const kindOf = (name: string): Kind => kinds[name] ?? plainKind;
