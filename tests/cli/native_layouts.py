"""Writes a simulated home as the papers' own data sets lie after `wattsplit fetch`."""

import csv
import datetime as dt
import itertools
import zipfile

DAY = 86400


def unix(day):
    return int(dt.datetime.fromisoformat(day).replace(tzinfo=dt.UTC).timestamp())


def utc(time):
    return dt.datetime.fromtimestamp(time, dt.UTC)


class Simulated:
    """The rows of `wattsplit simulate`, repeated over any span of time."""

    def __init__(self, path, step):
        with open(path, newline="") as file:
            self.rows = list(csv.DictReader(file))
        self.step = step

    def over(self, first, last, step):
        for time in range(unix(first), unix(last) + DAY, step):
            yield time, self.rows[time // self.step % len(self.rows)]


def write(path, header, lines):
    path.write_text("\n".join([header, *lines]) + "\n")


def write_nasa_power(folder, home, place, first, last):
    write(
        folder / f"nasa-power_{place}_{first}_{last}.csv",
        "-BEGIN HEADER-\nNASA/POWER Source Native Resolution Hourly Data\n"
        "Dates (month/day/year): 01/01/2012 through 01/01/2017 in UTC\n-END HEADER-\n"
        "YEAR,MO,DY,HR,T2M,ALLSKY_SFC_SW_DWN",
        (f"{utc(t):%Y,%m,%d,%H},{row['temperature']},{row['irradiance']}" for t, row in home.over(first, last, 3600)),
    )


def write_ampds2(folder, home):
    rows = list(home.over("2013-01-01", "2014-03-31", 1800))
    write(folder / "Electricity_P.csv", "UNIX_TS,WHE,HPE", (f"{t},{r['mains']},{r['heat_pump']}" for t, r in rows))
    write(
        folder / "Electricity_WHE.csv",
        "unix_ts,V,I,f,DPF,APF,P,Pt,Q,Qt,S,St",
        (f"{t},240,1,60,1,1,{r['mains']},0,{r['fridge']},0,{r['mains']},0" for t, r in rows),
    )
    write(
        folder / "Climate_HourlyWeather.csv",
        "Date/Time,Year,Month,Day,Time,Temp (C),Temp Flag,Dew Point Temp Flag",
        (f"{utc(t):%Y-%m-%d %H:%M,%Y,%m,%d,%H:%M},{r['temperature']},," for t, r in rows[::2]),
    )
    write_nasa_power(folder, home, "49.269_-122.992", "2013-01-01", "2014-04-01")


def write_ukdale(folder, home):
    paper_1, paper_2, paper_3 = ("2015-12-01", "2016-03-17"), ("2013-06-15", "2013-07-20"), ("2014-08-25", "2014-09-06")
    houses = {
        1: {
            1: ("aggregate", "mains", paper_2),
            3: ("solar_thermal_pump", "fridge", paper_2),
            6: ("dishwasher", "dishwasher", paper_2),
            10: ("kettle", "kettle", paper_2),
            25: ("lighting_circuit", "lighting", paper_1),
            52: ("office_fan", "lighting", paper_2),
        },
        5: {
            1: ("aggregate", "mains", paper_3),
            18: ("kettle", "kettle", paper_3),
            19: ("fridge_freezer", "fridge", paper_3),
            22: ("dishwasher", "dishwasher", paper_3),
            23: ("microwave", "lighting", paper_3),
            24: ("washer_dryer", "heat_pump", paper_3),
        },
    }
    with zipfile.ZipFile(folder / "ukdale.zip", "w") as archive:
        for house, channels in houses.items():
            archive.writestr(f"house_{house}/labels.dat", "".join(f"{n} {c[0]}\n" for n, c in channels.items()))
            for number, (_, column, span) in channels.items():
                lines = (f"{t} {row[column]}\n" for t, row in home.over(*span, 120 if span == paper_1 else 30))
                archive.writestr(f"house_{house}/channel_{number}.dat", "".join(lines))
        lines = (f"{t}.1 {r['mains']} {1.1 * float(r['mains']):.1f} 240\n" for t, r in home.over(*paper_1, 120))
        archive.writestr("house_1/mains.dat", "".join(lines))
    write_nasa_power(folder, home, "51.4645_-0.0765", "2015-11-30", "2016-03-18")
    write(
        folder / "03770099999.csv",
        "STATION,DATE,SOURCE,REPORT_TYPE,WND,TMP,DEW,SLP,AA1",
        (
            f'03770099999,{utc(t):%Y-%m-%dT%H:%M:%S},4,FM-12,"270,1,N,{t // 3600 % 50:04},1",'
            f'"{round(10 * float(row["temperature"])):+05},1","+9999,9","99999,9","01,{t // 3600 % 7:04},3,1"'
            for t, row in home.over("2013-06-14", "2013-07-21", 3600)
        ),
    )


def write_dataport(folder, home):
    columns = ("mains", "heat_pump", "fridge", "kettle", "lighting", "dishwasher")
    write(
        folder / "dataport.csv",
        "dataid,localminute,grid,air1,refrigerator1,microwave1,clotheswasher1,dishwasher1",
        (
            f"{house},{utc(t - 5 * 3600):%Y-%m-%d %H:%M:%S}-05," + ",".join(str(float(row[c]) / 1000) for c in columns)
            for house, (t, row) in itertools.product((25, 26), home.over("2014-06-01", "2014-06-12", 60))
        ),
    )


def write_substation(folder, home):
    write(
        folder / "mv_substation.csv",
        "time,demand_MW,temperature,irradiance",
        (
            f"{utc(t):%Y-%m-%d %H:%M},{float(row['mains']) / 100},{row['temperature']},{row['irradiance']}"
            for t, row in home.over("2011-01-15", "2012-02-15", 1800)
        ),
    )
