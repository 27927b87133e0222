// Any quantity against time, for several particles, or against another quantity, for the picked one.
import { computed, type ReadonlySignal, type Signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { type Quantity, quantities, readFrom } from "../../model/lab";
import type { Watched } from "../../net/types";
import { Select } from "../../ui/inputs";
import { Plot, type PlotData } from "../../ui/plot";
import { colorOf, nameOf, type Particle } from "./lab";

interface Props {
  name: string;
  /** The keys of the quantities up and across. */
  axes: Signal<[string, string]>;
  history: ReadonlySignal<Watched[]>;
  /** The picked particle comes first. */
  particles: Particle[];
}

const quantity = (key: string) => quantities[key] ?? (quantities.t as Quantity);

export function QuantityPlot({ name, axes, history, particles }: Props) {
  const [upKey, acrossKey] = axes.value;
  const [up, across] = [quantity(upKey), quantity(acrossKey)];
  const isOverTime = across === quantities.t;
  const shown: Particle[] =
    up.isShared && across.isShared
      ? [{ name: "All", color: "#e7e9ed" }]
      : particles.slice(0, isOverTime ? undefined : 1);
  const ids = shown.map(({ id }) => id);
  const data = useMemo(
    () =>
      computed<PlotData>(() => {
        const samples = history.value.filter((sample) => readFrom(sample, across, ids[0]) !== null);
        const column = (of: Quantity, id?: number) => samples.map((sample) => readFrom(sample, of, id));
        return [column(across, ids[0]) as number[], ...ids.map((id) => column(up, id))];
      }),
    [up, across, String(ids)],
  );
  const chooser = (index: 0 | 1) => (
    <Select
      label={`${name} ${index ? "across" : "up"}`}
      value={axes.value[index]}
      options={Object.keys(quantities)}
      describe={(key) => quantity(key).title}
      onChange={(key) => {
        axes.value = index ? [upKey, key] : [key, acrossKey];
      }}
    />
  );
  return (
    <div class="quantity-plot">
      <div class="controls">
        {chooser(0)} <span class="hint">against</span> {chooser(1)}
      </div>
      <Plot
        title={up.title}
        unit={up.unit}
        xUnit={across.unit}
        series={shown.map((one) => ({ label: nameOf(one), color: colorOf(one) }))}
        data={data}
        shape={isOverTime ? "lines" : "path"}
        height={110}
      />
    </div>
  );
}
