#pragma once

double diagonal(double width, double height);
