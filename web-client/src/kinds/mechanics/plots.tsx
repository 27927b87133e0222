// A quantity against time, for several particles, or against another quantity, for the selected one; or the energies.
import { computed, type ReadonlySignal, type Signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { energies, type Quantity, quantities, readFrom } from "../../model/lab";
import { columnsOf, type Sample } from "../../model/samples";
import { Select } from "../../ui/inputs";
import { Plot } from "../../ui/plot";
import { colorOf, nameOf, type Particle } from "./lab";

interface Props {
  name: string;
  /** The keys of the quantities up and across. Until one is chosen for up, it is a coordinate that changes. */
  axes: Signal<[string, string]>;
  samples: ReadonlySignal<Sample[]>;
  /** The selected particle comes first. */
  particles: Particle[];
}

interface Line {
  label: string;
  color?: string;
  quantity: Quantity;
  id?: number;
}

const quantity = (key: string) => quantities[key] ?? (quantities.t as Quantity);
const titleOf = (key: string) => (key === "energy" ? "Energy" : quantity(key).title);

function movingCoordinate(samples: Sample[], id: number | undefined): string {
  const ends = [samples[0], samples[samples.length >> 1], samples.at(-1)];
  const changes = (key: string) =>
    new Set(ends.map((sample) => sample && readFrom(sample, quantity(key), id))).size > 1;
  return [..."zyx"].find(changes) ?? "z";
}

function linesOf(upKey: string, across: Quantity, particles: Particle[]): Line[] {
  const up = quantity(upKey);
  if (upKey === "energy") return energies.map(({ key, ...line }) => ({ ...line, quantity: quantity(key) }));
  if (up.isShared && across.isShared) return [{ label: "All", color: "#e7e9ed", quantity: up }];
  return particles
    .slice(0, across === quantities.t ? undefined : 1)
    .map((one) => ({ label: nameOf(one), color: colorOf(one), quantity: up, id: one.id }));
}

export function QuantityPlot({ name, axes, samples, particles }: Props) {
  const ids = particles.map(({ id }) => id);
  const moving = useMemo(() => computed(() => movingCoordinate(samples.value, ids[0])), [samples, ids[0]]);
  const [upKey, acrossKey] = [axes.value[0] || moving.value, axes.value[1]];
  const across = quantity(acrossKey);
  const lines = linesOf(upKey, across, particles);
  const data = useMemo(
    () =>
      computed(() =>
        columnsOf(
          samples.value,
          (sample) => readFrom(sample, across, ids[0]),
          lines.map((line) => (sample) => readFrom(sample, line.quantity, line.id)),
        ),
      ),
    [upKey, across, String(ids), samples],
  );
  const chooser = (index: 0 | 1) => (
    <Select
      label={`${name} ${index ? "across" : "up"}`}
      value={index ? acrossKey : upKey}
      options={[...(index ? [] : ["energy"]), ...Object.keys(quantities)]}
      describe={titleOf}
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
        title={titleOf(upKey)}
        unit={lines[0]?.quantity.unit}
        xUnit={across.unit}
        series={lines.map(({ label, color }) => ({ label, color }))}
        data={data}
        shape={across === quantities.t ? "lines" : "path"}
        height={110}
      />
    </div>
  );
}
