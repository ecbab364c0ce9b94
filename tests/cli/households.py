"""Homes whose loads are known. They share no code with the made-up homes that the networks were trained on."""

import math
import random
from datetime import UTC, datetime, timedelta

START = datetime(2023, 1, 1, tzinfo=UTC)


class Household:
    """Watts at each step for each load, in London."""

    def __init__(self, days, minutes=30, seed=0, first_day=0, mild=False):
        self.days, self.minutes, self.first_day = days, minutes, first_day
        self.random = random.Random(seed)
        self.per_day = 1440 // minutes
        self.loads = {}
        self.celsius, spell = [], 0
        for day in range(first_day, first_day + days):
            spell = 0.7 * spell + self.random.gauss(0, 1 if mild else 2)
            mean = 11 - (4.5 if mild else 8) * math.cos(2 * math.pi * (day - 20) / 365) + spell
            self.celsius += [
                mean - 2.5 * math.cos(2 * math.pi * (n / self.per_day - 0.13)) for n in range(self.per_day)
            ]

    def run(self, load, start, length, watts):
        """`start` and `length` are in minutes."""
        series = self.loads.setdefault(load, [0.0] * self.days * self.per_day)
        first, last = start / self.minutes, (start + length) / self.minutes
        for n in range(max(0, int(first)), min(len(series), math.ceil(last))):
            series[n] += watts * (min(last, n + 1) - max(first, n))

    def each_day(self):
        return range(0, 1440 * self.days, 1440)

    def always_on(self, watts):
        self.run("always_on", 0, 1440 * self.days, watts)
        return self

    def people(self):
        between = self.random.uniform
        for midnight in self.each_day():
            self.run("other", midnight + between(400, 440), between(50, 90), between(90, 200))
            self.run("other", midnight + between(1000, 1100), between(240, 330), between(150, 300))
            for _ in range(self.random.randint(1, 4)):
                self.run("other", midnight + between(450, 1300), between(5, 25), between(250, 900))
        return self

    def heat_pump(self, watts=2500):
        for start in range(0, 1440 * self.days, 100):
            duty = (15.5 - self.celsius[start // self.minutes]) / 25 * self.random.uniform(0.85, 1.15)
            self.run("heating", start + self.random.uniform(0, 15), 100 * min(max(duty, 0), 0.85), watts)
        return self

    def car(self, watts=7200, from_day=0):
        for midnight in self.each_day()[from_day:]:
            if self.random.random() < 0.5:
                self.run("ev", midnight + self.random.uniform(1020, 1380), self.random.uniform(70, 240), watts)
        return self

    def panels(self, peak=3500):
        latitude = math.radians(51.5)
        for midnight in self.each_day():
            tilt = math.radians(23.4) * math.sin(2 * math.pi * (self.first_day + midnight / 1440 - 80) / 365)
            sky = self.random.choice([0.2, 0.45, 0.8, 1, 1])
            for minute in range(0, 1440, self.minutes):
                hour = math.cos(2 * math.pi * (minute + self.minutes / 2 - 720) / 1440)
                height = math.sin(latitude) * math.sin(tilt) + math.cos(latitude) * math.cos(tilt) * hour
                self.run("solar", midnight + minute, self.minutes, peak * sky * max(height, 0) ** 1.1)
        return self

    def fridge(self):
        for start in range(0, 1440 * self.days, 55):
            self.run("fridge", start + self.random.uniform(0, 3), self.random.uniform(19, 23), 85)
        return self

    def kettle(self):
        for midnight in self.each_day():
            for start in (425, 650, 960, 1230):
                self.run("kettle", midnight + start + self.random.uniform(-25, 25), self.random.uniform(1.7, 3.2), 2750)
        return self

    def dishwasher(self):
        for midnight in self.each_day():
            start = midnight + self.random.uniform(780, 1250)
            for length, watts in ((12, 90), (15, 2100), (28, 95), (3, 25), (6, 90), (14, 2100), (3, 90), (2, 25)):
                self.run("dishwasher", start, length, watts)
                start += length
        return self

    def cycling_heater(self):
        for start in range(0, 1440 * self.days, 62):
            self.run("heating", start + self.random.uniform(0, 6), self.random.uniform(15, 24), 1950)
        return self

    def kwh(self, *loads):
        return sum(sum(self.loads[load]) for load in loads) * self.minutes / 60_000

    def use_kwh(self):
        return self.kwh(*(self.loads.keys() - {"solar"}))

    def rows(self, least=-math.inf):
        """As a meter reads them, which shows no less than `least`."""
        noise = random.Random(0)
        rows = []
        for n, celsius in enumerate(self.celsius):
            mains = sum(-series[n] if load == "solar" else series[n] for load, series in self.loads.items())
            time = START + timedelta(days=self.first_day, minutes=n * self.minutes)
            watts = round(max(mains + noise.uniform(-2, 2), least), 1)
            rows.append(
                {"time": f"{time:%Y-%m-%dT%H:%M:%SZ}", "mains (W)": watts, "temperature (°C)": round(celsius, 1)}
            )
        return rows
