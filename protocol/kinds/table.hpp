// The kinds of scene, in the order that users see them. ROW(folder, name) stands for two functions:
//
//   Kind carom::NAME_kind();                                 in protocol/kinds/FOLDER/
//   const SimulationFactory& carom::FOLDER::NAME_factory();  in renderer/kinds/FOLDER/
#pragma once

// clang-format off
#define CAROM_KINDS(ROW)    \
  ROW(billiards, billiards) \
  ROW(bodies, discs)        \
  ROW(bodies, balls)        \
  ROW(emitters, emitters)   \
  ROW(mechanics, mechanics)
// clang-format on
