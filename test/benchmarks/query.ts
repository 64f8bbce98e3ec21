import {figure, mediansInTurn, ratio, timeNode, WORKBOOK} from "./measure.js";

const QUERIES = {
  "the list of runs": "SELECT * FROM runs",
  "a median over all runs": "SELECT variant, median(value) FROM measurements WHERE metric = 'duration' GROUP BY ALL",
  "the scoreboard": "SELECT * FROM scoreboard"
};

export async function queryFigures({sizes, rounds, data}) {
  const [few, many] = sizes;
  const figures = [];
  for (const [what, sql] of Object.entries(QUERIES)) {
    const time = (count) => async () => timeNode([WORKBOOK, "query", sql, "--data", await data(count)]).seconds;
    const [small, large] = await mediansInTurn(rounds, sizes.map(time));
    figures.push(
      many ? ratio(`${what}: ${many} runs against ${few}`, large, small, "s", 10) : figure(what, small, "s")
    );
  }
  return figures;
}
