import { computed, signal, useSignalEffect } from "@preact/signals";
import { useState } from "preact/hooks";
import { columns, speedColumns, withTotals } from "../../model/totals";
import type { Totals } from "../../net/types";
import { useSession } from "../../studio/context";
import { Plot } from "../../ui/plot";

const energies = [{ label: "Kinetic" }, { label: "Potential" }, { label: "Total" }];
const axes = [
  { label: "x", color: "#ff8f87" },
  { label: "y", color: "#7fd6a4" },
  { label: "z", color: "#6fb7ff" },
];
const height = 84;

export function Plots({ dimensions }: { dimensions: number }) {
  const session = useSession();
  const parts = axes.slice(0, dimensions);
  const [{ history, energy, momentum, speeds }] = useState(() => {
    const history = signal<Totals[]>([]);
    const plotted = (...read: ((totals: Totals) => number)[]) => computed(() => columns(history.value, read));
    return {
      history,
      energy: plotted(
        ({ kinetic }) => kinetic,
        ({ potential }) => potential,
        ({ kinetic, potential }) => kinetic + potential,
      ),
      momentum: plotted(...parts.map((_, i) => (totals: Totals) => totals.momentum[i] ?? 0)),
      speeds: computed(() => speedColumns(history.value.at(-1)?.speeds)),
    };
  });
  useSignalEffect(() => {
    const totals = session.stats.value?.totals;
    if (totals) history.value = withTotals(history.peek(), totals);
  });
  return (
    <>
      <Plot title="Energy" unit="J" xUnit="s" series={energies} data={energy} height={height} />
      <Plot title="Momentum" unit="kg·m/s" xUnit="s" series={parts} data={momentum} height={height} />
      <Plot title="Speeds" xUnit="m/s" series={[{ label: "Bodies" }]} data={speeds} shape="bars" height={height + 27} />
    </>
  );
}
