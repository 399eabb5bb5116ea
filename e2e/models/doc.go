// Package models tests yourcall against real model servers, Ollama and llama.cpp. They run a tiny
// model that the tests write, whose weights hold a script, so nothing is downloaded.
package models
