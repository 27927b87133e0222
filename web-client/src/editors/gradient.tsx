// A gradient in any of its modes: its colours as a strip, then that mode's own editor.
import { useState } from "preact/hooks";
import type { BilliardsGradient } from "../generated/protocol";
import { type FieldProps, useField } from "../inspector/binding";
import { Members } from "../inspector/field";
import { TakeoverNote } from "../inspector/takeover";
import { type Triple, toHex, triple } from "../model/color";
import { type Cosine, channels, inOrder, type Stop, sampleCosine, sampleCurve, sampleStops } from "../model/gradient";
import { type Json, splice, toPointer } from "../model/json";
import { randomCosine, randomCurve } from "../model/palettes";
import type { Parameter } from "../model/schema";
import { useSession } from "../studio/context";
import { Button } from "../ui/button";
import { NumberControl, Segments } from "../ui/inputs";
import { ErrorText, Row } from "../ui/row";
import { CurveHandles } from "./curve";
import { StopsEditor } from "./stops";

type Channel = (typeof channels)[number];
type Gradient = { stops: Stop[] } & Cosine & Pick<BilliardsGradient, "mode" | Channel>;

const coefficients = ["a", "b", "c", "d"];
const ownKeys = ["mode", "stops", ...coefficients, ...channels];
const samples = Array.from({ length: 97 }, (_, i) => i / 96);

function sample(gradient: Gradient, t: number): Triple {
  if (gradient.mode === "cosine") return sampleCosine(gradient, t);
  return gradient.mode === "curve"
    ? triple((i) => sampleCurve(gradient[channels[i]], t))
    : sampleStops(gradient.stops, t);
}

function toCss(gradient: Gradient): string {
  return `linear-gradient(to right, ${samples.map((t) => toHex(sample(gradient, t)))})`;
}

/** The gradient as the picture has it just now, with its stops in order. */
function useGradientInForce({ path, parameter }: FieldProps): Gradient {
  const gradient = (useSession().holds.inForce(path) ?? parameter.default) as Gradient;
  return { ...gradient, stops: inOrder(gradient.stops ?? []) };
}

export function GradientSwatch(props: FieldProps) {
  return <span class="swatch" style={{ background: toCss(useGradientInForce(props)) }} />;
}

export function GradientEditor(props: FieldProps) {
  const { value: gradient, set, row } = useField<Gradient>(props);
  const shown = useGradientInForce(props);
  const [channel, setChannel] = useState<Channel>("red");
  const member = (key: string) => ({
    path: [...props.path, key],
    parameter: props.parameter.properties?.[key] as Parameter,
  });
  const isCurve = gradient.mode === "curve";
  const randomise = () => {
    const curves = () => Object.fromEntries(channels.map((name) => [name, randomCurve(Math.random)]));
    set({ ...gradient, ...(isCurve ? curves() : randomCosine(Math.random)) } as Json);
  };
  const plot = <Plot gradient={shown} channel={channel} />;
  return (
    <>
      <Members {...props} only={(key) => key === "mode"} />
      {gradient.mode === "manual" ? (
        <StopsEditor {...member("stops")} background={toCss(shown)} />
      ) : (
        <div class="editor">
          <div class="strip" style={{ background: toCss(shown) }} />
          <div class="actions">
            <Segments
              label="Channel"
              options={channels}
              value={channel}
              onChange={(name) => setChannel(name as Channel)}
            />
            <Button icon="dice" onClick={randomise}>
              Randomise
            </Button>
          </div>
          <div class={channel}>
            {isCurve ? (
              <CurveHandles key={channel} {...member(channel)}>
                {plot}
              </CurveHandles>
            ) : (
              <>
                <div class="plot short">{plot}</div>
                {coefficients.map((key) => (
                  <Coefficient key={`${key} ${channel}`} {...member(key)} index={channels.indexOf(channel)} />
                ))}
              </>
            )}
          </div>
          <ErrorText error={row.error} />
        </div>
      )}
      <Members {...props} only={(key) => !ownKeys.includes(key)} />
    </>
  );
}

function Plot({ gradient, channel }: { gradient: Gradient; channel: Channel }) {
  const colors = samples.map((t) => sample(gradient, t));
  return (
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label="Red, green and blue along the gradient">
      <path class="gridlines" d="M0 .5h1M.25 0v1M.5 0v1M.75 0v1" />
      {channels.map((name, i) => (
        <polyline
          key={name}
          class={`trace ${name} ${name === channel ? "" : "faint"}`}
          points={colors.map((rgb, step) => `${samples[step]},${1 - (rgb[i] ?? 0)}`).join(" ")}
        />
      ))}
    </svg>
  );
}

/** Edits one colour channel of the cosine's coefficient a, b, c or d. */
function Coefficient({ index, ...props }: FieldProps & { index: number }) {
  const session = useSession();
  const { value, row } = useField<Triple>(props);
  const field = [...props.path, index];
  const change = (part = 0) => session.set(props.path, splice(value, index, 1, part), field);
  const defaultPart = (props.parameter.default as Triple)[index];
  return (
    <>
      <Row
        {...row}
        field={toPointer(field)}
        onReset={row.isLocked || value[index] === defaultPart ? undefined : () => change(defaultPart)}
      >
        <NumberControl value={value[index]} range={props.parameter["x-slider"]} onChange={change} />
      </Row>
      <TakeoverNote path={props.path} />
    </>
  );
}
