// The set-up script against the real apt-get and dpkg, with a package database and a repository of the test's own.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { folder, output, shell } from "../support/command_line.ts";

const control = (name: string, more = "") =>
  `Package: ${name}\nVersion: 1\nArchitecture: all\nMaintainer: Nobody\nDescription: A test\n${more}`;

/** Runs install_packages for `wanted` on a machine that has `installed`. Nothing outside the test's folder changes. */
function install(wanted: string[], installed: string[]) {
  const root = mkdtempSync(join(folder, "machine-"));
  const write = (path: string, text: string, mode?: number) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode });
  };
  let index = "";
  for (const [name, more] of [
    ["libboost1.81-dev", "Conflicts: libboost1.74-dev\n"],
    ["new-tool", "Conflicts: old-tool\n"],
    ["harmless", ""],
  ]) {
    write(`${name}/DEBIAN/control`, control(name, more));
    write(`${name}/usr/include/${name}.hpp`, "");
    const facts = output(`cd ${root}; mkdir -p repository; dpkg-deb -b ${name} repository/${name}.deb >&2
      echo Size: $(stat -c %s repository/${name}.deb); echo SHA256: $(sha256sum <repository/${name}.deb | cut -c -64)`);
    index += `${control(name, more)}Filename: ${name}.deb\n${facts}\n`;
  }
  write("repository/Packages", index);
  write("dpkg/status", installed.map((name) => control(name, "Status: install ok installed\n")).join("\n"));
  write("etc/apt/sources.list", `deb [trusted=yes] copy:${root}/repository ./\n`);
  write("bin/dpkg", `#!/bin/sh\necho "$@" >>${root}/dpkg.log\n`, 0o755);
  write("bin/sudo", '#!/bin/sh\nexec "$@"\n', 0o755);
  write(
    "apt.conf",
    `Dir "${root}"; Dir::State::status "${root}/dpkg/status"; Dir::Bin::dpkg "${root}/bin/dpkg";
    APT::Sandbox::User ""; Debug::NoLocking "true";`,
  );
  write("scripts/lib/packages/list.txt", wanted.map((name) => `${name}\n`).join(""));
  write("dpkg.log", "");
  cpSync(new URL("../../scripts/lib/setup.sh", import.meta.url), join(root, "scripts/lib/setup.sh"));
  output(
    `cd ${root}; mkdir -p var/lib/apt/lists/partial var/cache/apt/archives/partial var/log/apt etc/apt/{apt.conf,preferences}.d`,
  );

  const env = {
    APT_CONFIG: join(root, "apt.conf"),
    DPKG_ADMINDIR: join(root, "dpkg"),
    PATH: `${root}/bin:${process.env.PATH}`,
  };
  const outcome = shell(`set -eu; source ${root}/scripts/lib/setup.sh; install_packages list`, { env });
  const log = readFileSync(join(root, "dpkg.log"), "utf8");
  assert.doesNotMatch(log, /--remove|--purge/);
  return { ...outcome, unpacked: log.match(/[^/ ]+(?=_1_all\.deb)/g) ?? [], root };
}

test("a package that conflicts with an installed one is refused, with the command that would replace it", () => {
  const { status, stderr, unpacked } = install(["harmless", "new-tool"], ["old-tool"]);
  assert.match(stderr, /that would remove: old-tool\n.*apt-get install .*harmless new-tool/);
  assert.deepEqual([status, unpacked], [1, []]);
});

test("beside another Boost, Carom's is unpacked into the build folder, and otherwise it is installed", () => {
  const beside = install(["harmless", "libboost1.81-dev"], ["libboost1.74-dev"]);
  assert.deepEqual([beside.status, beside.unpacked], [0, ["harmless"]], beside.stderr);
  assert.ok(existsSync(join(beside.root, "build/boost/usr/include/libboost1.81-dev.hpp")));

  const alone = install(["libboost1.81-dev"], []);
  assert.deepEqual([alone.status, alone.unpacked], [0, ["libboost1.81-dev"]], alone.stderr);
});
