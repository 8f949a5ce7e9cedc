// What wrong records could do, and what is proved of tampered counts.

import { h, section } from "../dom.js";
import { counted, number } from "../numbers.js";
import { title } from "../words.js";
import { headline, largestFirst, more, RANKED, regionList, withRange } from "./parts.js";

const limits = ({ figure }) => (row) =>
  withRange(row.prediction, { lower: row.lowest, upper: row.highest }, figure);

export function records(choice, report) {
  const found = report.targets[choice.target];
  const standing = (row) => [
    h("span.hint", row.rivals ? `${counted(row.rivals, "other")} could pass it` : "sure to stay"),
    h("b", choice.figure(row.prediction)),
  ];
  return [
    section(
      `${title(choice.target)}: wrong records`,
      headline(`± ${number(found.typical_move)}`, "in a typical region"),
      h("p", found.summary),
    ),
    section("The highest expected values", regionList(found.top, standing, RANKED)),
    found.records.length > 0 &&
      section(
        "Records to check first",
        h("p.hint", "How far each can move all the other regions together."),
        regionList(found.records, (row) => h("b", number(row.moves))),
      ),
    more("What was tried", h("p.hint", report.threat_model)),
  ];
}

export function certify(choice, report) {
  const found = report.targets[choice.target];
  const highest = largestFirst(found.regions, (row) => row.prediction);
  return [
    section(
      `${title(choice.target)}: a proved limit`,
      choice.transferred
        ? headline(number(found.certified_shift), "average shift at most")
        : headline(number(found.certified_mae), "average error at most"),
      h("p", found.summary),
      found.outside > 0 &&
        h("p.caution", `The attack took ${counted(found.outside, "region")} past a limit.`),
    ),
    section("Limits on the highest expected values", regionList(highest, limits(choice))),
    more("What is proved", h("p.hint", report.certifies), h("p.hint", report.threat_model)),
  ];
}
