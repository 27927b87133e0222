// The studio's editor for `mechanics`.
import { useSignal, useSignalEffect } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Kind } from "../../inspector/kind";
import { openSection } from "../../inspector/list";
import { historyCsv, particleAt, withSample } from "../../model/lab";
import { formatNumber } from "../../model/numbers";
import { project } from "../../model/space";
import type { Point } from "../../model/view";
import { request, route } from "../../net/api";
import type { Watched } from "../../net/types";
import { report } from "../../state/notices";
import { preference } from "../../state/storage";
import { useSession } from "../../studio/context";
import { usePictureTool } from "../../studio/gestures";
import { showsInstruments, toggleInstruments } from "../../studio/layout";
import { OnSpace } from "../../studio/picture";
import { Button } from "../../ui/button";
import { percent } from "../../ui/drag";
import { download } from "../../ui/files";
import {
  ActionsField,
  EndsField,
  EventList,
  FollowField,
  ForceList,
  InteractionList,
  InteractionType,
  PathField,
} from "./fields";
import { nameOfId, particlesOf, picked } from "./lab";
import { ParticleList } from "./particles";
import { QuantityPlot } from "./plots";

const mostWatched = 4;
const firstAxes = preference<[string, string]>("first plot", ["z", "t"]);
const secondAxes = preference<[string, string]>("second plot", ["vx", "x"]);

function Dock() {
  const session = useSession();
  const particles = particlesOf(session);
  const chosen = particles[picked.value];
  const watched = [...(chosen ? [chosen] : []), ...particles.slice(0, mostWatched).filter((one) => one !== chosen)]
    .filter(({ id }) => id !== undefined)
    .slice(0, mostWatched);
  const ids = watched.map(({ id = 0 }) => id);
  useEffect(() => {
    session.watch(ids);
    return () => session.watch([]);
  }, [String(ids)]);

  const history = useSignal<Watched[]>([]);
  useSignalEffect(() => {
    const sample = session.frame.value?.watched;
    if (sample) history.value = withSample(history.peek(), sample);
  });

  const pick = async (place: Point) => {
    const view = session.camera.space.value;
    const state = await (await request("GET", route`sessions/${session.id}/state.csv`)).text();
    const id = view && particleAt(state, view, place);
    if (id === undefined) return;
    picked.value = particlesOf(session).findIndex((one) => one.id === id);
    openSection("particles");
  };
  usePictureTool({ tap: (place) => pick(place).catch(report) });

  const save = () => {
    const csv = historyCsv(history.value, (id) => nameOfId(session, id));
    download(new Blob([csv], { type: "text/csv" }), `${session.title.value}.csv`);
  };
  return (
    <div class="dock">
      {particles.length > 1 && <PickedMark id={chosen?.id} />}
      <div class="tool-bar" role="toolbar" aria-label="Lab">
        <Button icon="download" look="quiet" title="The plotted particles' numbers, frame by frame" onClick={save}>
          Download CSV
        </Button>
        <span class="hint">Click a particle to pick it. Drag to orbit.</span>
        <Button icon="plot" look="quiet" aria-pressed={showsInstruments.value} onClick={toggleInstruments}>
          Plots and events
        </Button>
      </div>
      {showsInstruments.value && (
        <div class="instruments">
          <QuantityPlot name="First plot" axes={firstAxes} history={history} particles={watched} />
          <QuantityPlot name="Second plot" axes={secondAxes} history={history} particles={watched} />
          <EventLog />
        </div>
      )}
    </div>
  );
}

/** A ring round the picked particle. Only this viewer sees it. */
function PickedMark({ id }: { id: number | undefined }) {
  const session = useSession();
  const particle = session.frame.value?.watched?.particles.find((one) => one.id === id);
  const radius = Number(session.get(["look", "radius"]));
  return (
    <OnSpace>
      {(view) => {
        const seen = particle && project(view, particle.position);
        if (!seen) return null;
        const style = {
          left: percent(seen.place[0]),
          top: percent(seen.place[1]),
          height: percent(2 * radius * seen.scale),
        };
        return <div class="picked" style={style} />;
      }}
    </OnSpace>
  );
}

function EventLog() {
  const session = useSession();
  const events = session.events.value;
  const rounded = (value: number) => formatNumber(Number(value.toFixed(4)));
  return (
    <section class="event-log" aria-label="Events">
      <strong>Events</strong>
      {events.length === 0 && <p class="hint">None has fired yet.</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a list that scrolls must be reachable by keyboard. */}
      <ol tabIndex={0}>
        {[...events].reverse().map(({ t, id, event, position, fault }) => (
          <li key={`${t} ${id} ${event}`} class={fault && "error"}>
            <b>{Number(t.toPrecision(7))} s</b> {fault ?? `${nameOfId(session, id)}: ${event}`}{" "}
            <span class="hint">at ({position.map(rounded).join(", ")})</span>
          </li>
        ))}
      </ol>
    </section>
  );
}

export const mechanics: Kind = {
  Dock,
  editors: {
    particles: ParticleList,
    "particles.*.forces": ForceList,
    "particles.*.path": PathField,
    "particles.*.events": EventList,
    "particles.*.events.*.actions": ActionsField,
    interactions: InteractionList,
    "interactions.*.type": InteractionType,
    "interactions.*.between": EndsField,
    "camera.follow": FollowField,
  },
};
