// The list of particles. The selected one is open and has handles, and the others run on while it is edited.
import { useState } from "preact/hooks";
import { PointHandle } from "../../editors/point";
import { type FieldProps, useField } from "../../inspector/binding";
import { Members } from "../../inspector/field";
import { reveal } from "../../inspector/list";
import { type JsonObject, type Path, splice, toPointer } from "../../model/json";
import { newPosition, roundedToStep, stepOf } from "../../model/lab";
import { offset, type Vector } from "../../model/space";
import type { LiveSession } from "../../state/live-session";
import { select, selectedIn } from "../../state/selection";
import { useSession } from "../../studio/context";
import { Button } from "../../ui/button";
import { Card } from "../../ui/card";
import { ErrorText } from "../../ui/row";
import { colorOf, interactionsOf, nameOf, type Particle, particleWithId, selectedIndex } from "./lab";

const pageSize = 50;
/** Only these keys matter to a fixed particle. Its mass still pulls on others. */
const fixedKeys = ["name", "color", "fixed", "position", "mass"];

export function ParticleList(props: FieldProps) {
  const session = useSession();
  const { value: particles, set, row } = useField<Particle[]>(props);
  const selected = selectedIndex(session);
  const [turned, turn] = useState({ page: 0, from: -1 });
  const wanted = turned.from === selected || selected < 0 ? turned.page : Math.floor(selected / pageSize);
  const page = Math.max(0, Math.min(wanted, Math.ceil(particles.length / pageSize) - 1));
  // A scene that is only being watched stays clear of handles.
  const showsHandles = session.paused.value || selectedIn(props.path) !== undefined;
  const followed = session.get(["camera", "follow"]);

  const add = (particle: Particle) => {
    const view = session.camera.space.value;
    const isSet = ["target", "distance"].some((key) => session.get(["camera", key]) !== undefined);
    const least = 10 * Number(session.get(["look", "radius"]));
    const position = view && newPosition(view, isSet, particles.at(-1)?.position, least);
    // An empty lab waits at its start, so that nothing falls before it is hung up.
    if (particles.length === 0 && !session.isRecording.value) session.command({ type: "reset" });
    set([...particles, { ...particle, position }]);
    reveal(props.path, particles.length);
  };
  // Whatever names the particle goes with it, in one step of history.
  const remove = (index: number) => {
    const { id = -1 } = particles[index] ?? {};
    const interactions = interactionsOf(session)
      .filter(({ between }) => !between?.includes(id))
      .map((one) => ({ ...one, among: one.among?.filter((other) => other !== id) }));
    const camera = { ...(session.get(["camera"]) as JsonObject), follow: followed === id ? undefined : followed };
    session.set(
      [],
      { ...session.scene.value, particles: splice(particles, index, 1), interactions, camera },
      props.path,
    );
  };

  return (
    <>
      {particles.slice(page * pageSize, (page + 1) * pageSize).map((particle, place) => {
        const i = page * pageSize + place;
        const [name, path] = [nameOf(particle), [...props.path, i]];
        const isFollowed = particle.id !== undefined && followed === particle.id;
        const actions = (
          <>
            <Button
              icon="target"
              label={`Follow ${name}`}
              aria-pressed={isFollowed}
              onClick={() => session.set(["camera", "follow"], isFollowed ? undefined : particle.id)}
            />
            <Button
              icon="copy"
              label={`Duplicate ${name}`}
              onClick={() => set([...particles, { ...particle, id: undefined, name: undefined, color: undefined }])}
            />
            <Button icon="trash" label={`Delete ${name}`} onClick={() => remove(i)} />
          </>
        );
        const toggle = (open: boolean) => {
          turn({ page, from: open ? i : -1 });
          select(props.path, open ? i : -1);
        };
        const isShown = (key: string) => (particle.fixed ? fixedKeys.includes(key) : key !== "id");
        return (
          <div key={i} id={toPointer(path)} class="particle" style={{ "--color": colorOf(particle) }}>
            <Card
              title={particle.name || `Particle ${i + 1}`}
              summary={[!particle.name && name, particle.fixed && "fixed"].filter(Boolean).join(", ")}
              actions={actions}
              open={selected === i}
              onToggle={toggle}
            >
              <Members path={path} parameter={props.parameter.items ?? {}} only={isShown} />
              {showsHandles && <Handles path={path} particle={particle} />}
            </Card>
          </div>
        );
      })}
      {particles.length > pageSize && (
        <div class="actions">
          <Button disabled={page === 0} onClick={() => turn({ page: page - 1, from: selected })}>
            Earlier
          </Button>
          <Button
            disabled={(page + 1) * pageSize >= particles.length}
            onClick={() => turn({ page: page + 1, from: selected })}
          >
            Later
          </Button>
        </div>
      )}
      <div class="adder">
        <Button icon="plus" onClick={() => add({})}>
          Add particle
        </Button>
        <Button icon="plus" title="A fixed particle, to hang things from" onClick={() => add({ fixed: true })}>
          Add pin
        </Button>
      </div>
      <ErrorText error={row.error} />
    </>
  );
}

/** The nearest start to `wanted` that the particle's first rod or rope of a set length allows. */
function withinReach(session: LiveSession, { id = -1 }: Particle, wanted: Vector): Vector {
  const link = interactionsOf(session).find(
    ({ type, between, length }) => type !== "spring" && between?.includes(id) && length !== undefined,
  );
  const { position: anchor = [0, 0, 0] } = particleWithId(
    session,
    link?.between?.find((end) => end !== id),
  );
  const apart = offset(wanted, anchor, -1);
  const share = (link?.length ?? Number.NaN) / Math.hypot(...apart);
  return Number.isFinite(share) && (link?.type === "rod" || share < 1) ? offset(anchor, apart, share) : wanted;
}

/** An edit frames the scene afresh, so these handles make theirs only when they are let go. */
function Handles({ path, particle }: { path: Path; particle: Particle }) {
  const session = useSession();
  const view = session.camera.space.value;
  const { position = [0, 0, 0], velocity = [0, 0, 0], fixed } = particle;
  if (!view) return null;
  const speed = Math.hypot(...velocity);
  const seconds = stepOf(view) / speed;
  const place = (to: number[]) =>
    withinReach(session, particle, roundedToStep(to as Vector, position, stepOf(view) / 100));
  const aim = (tip: number[]) =>
    roundedToStep(offset([0, 0, 0], offset(tip as Vector, position, -1), 1 / seconds), velocity, speed / 100);
  return (
    <>
      <PointHandle
        label="Start"
        point={position}
        onRelease
        set={(to) => session.set([...path, "position"], place(to))}
      />
      {!fixed && speed > 0 && (
        <PointHandle
          label="Velocity"
          point={offset(position, velocity, seconds)}
          onRelease
          set={(tip) => session.set([...path, "velocity"], aim(tip))}
        />
      )}
    </>
  );
}
