// What a kind may add to the controls that its schema gives it. Editors get it from a context, so none imports a kind.
import { type ComponentType, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { JsonObject } from "../model/json";
import type { LiveSession } from "../state/live-session";
import type { FieldProps } from "./binding";

type ByPath = Record<string, ComponentType<FieldProps> | undefined>;

export interface Kind {
  /** Editors by dotted path, with * for a list's index. An editor may draw on the picture, through OnPicture. */
  editors?: ByPath;
  /** The keys that put a list's new item in view, by the list's dotted path. */
  newItems?: Record<string, ((session: LiveSession) => JsonObject) | undefined>;
  /** What a section's heading shows beside its title. */
  summaries?: ByPath;
  /** The dotted path of a count that a render may raise above the preview's. */
  countPath?: string;
  /** Whether the simulation is told where the pointer is. */
  pointer?: boolean;
  /** Tools and plots under the picture, shown whichever tab is open. See usePictureTool. */
  Dock?: ComponentType;
}

export const KindContext = createContext<Kind>({});
export const useKind = () => useContext(KindContext);
