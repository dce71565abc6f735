import { type Fetch, getJson } from "./http.ts";

const ENDPOINT = "https://api.open-meteo.com/v1/forecast";

interface Reply {
  daily: { time: string[]; temperature_2m_max: number[] };
}

export async function dailyHighs(latitude: number, longitude: number, send: Fetch = fetch) {
  const params = { latitude: `${latitude}`, longitude: `${longitude}`, daily: "temperature_2m_max" };
  const { daily } = await getJson<Reply>(ENDPOINT, params, send);
  return daily.time.map((date, day) => ({ date, celsius: daily.temperature_2m_max[day] }));
}
