// The selected item of each of the scene's lists, which the panel and the handles on the picture share.
import { signal } from "@preact/signals";
import { fromPointer, type Path, toPointer } from "../model/json";
import { type ListMove, movedPath } from "../model/moves";

/** Indices by their list's pointer, with the latest choice last. -1 selects nothing. */
export const selection = signal<Record<string, number>>({});

export const selectedIn = (list: Path): number | undefined => selection.value[toPointer(list)];

export function select(list: Path, index: number): void {
  const { [toPointer(list)]: _, ...others } = selection.peek();
  selection.value = { ...others, [toPointer(list)]: index };
}

/** Keeps the same items selected after an edit. If one was removed, the item that takes its place is selected. */
export function moveSelection(moves: ListMove[]): void {
  const moved = Object.entries(selection.peek()).flatMap(([pointer, index]) => {
    const list = movedPath(moves, fromPointer(pointer));
    const item = movedPath(moves, [...fromPointer(pointer), index]);
    return list ? [[toPointer(list), item?.at(-1) ?? index]] : [];
  });
  selection.value = Object.fromEntries(moved);
}
