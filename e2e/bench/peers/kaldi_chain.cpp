// kaldi_chain GRAPH.txt SCORES SEQUENCES CLASSES LEAK OUT: times Kaldi's denominator forward-backward on the
// CPU. SCORES holds float32 rows, one a sequence for each frame in turn. OUT gets the graph's initial
// probabilities and then the occupancies, as float32. The seconds of one pass are printed.
#include <fstream>
#include <iostream>

#include "base/timer.h"
#include "chain/chain-denominator.h"

int main(int, char** arguments) {
  using namespace kaldi;
  const int sequences = std::stoi(arguments[3]), classes = std::stoi(arguments[4]);
  fst::StdVectorFst acceptor;
  std::ifstream text(arguments[1]);
  float cost;
  for (int from, to, label; text >> from >> to >> label >> cost;) {
    while (acceptor.NumStates() <= std::max(from, to)) acceptor.AddState();
    acceptor.AddArc(from, {label, label, cost, to});
  }
  acceptor.SetStart(0);
  const chain::DenominatorGraph graph(acceptor, classes);

  std::ifstream in(arguments[2], std::ios::binary | std::ios::ate);
  CuMatrix<float> scores(in.tellg() / sizeof(float) / classes, classes);
  in.seekg(0);
  for (int row = 0; row < scores.NumRows(); ++row)
    in.read(reinterpret_cast<char*>(scores.RowData(row)), classes * sizeof(float));

  chain::ChainTrainingOptions options;
  options.leaky_hmm_coefficient = std::stof(arguments[5]);
  CuMatrix<float> occupancy(scores.NumRows(), classes);
  const Timer timer;
  chain::DenominatorComputation computation(options, graph, sequences, scores);
  computation.Forward();
  if (!computation.Backward(1, &occupancy)) return 1;
  std::cout << timer.Elapsed() << '\n';

  std::ofstream out(arguments[6], std::ios::binary);
  out.write(reinterpret_cast<const char*>(graph.InitialProbs().Data()), graph.NumStates() * sizeof(float));
  for (int row = 0; row < scores.NumRows(); ++row)
    out.write(reinterpret_cast<const char*>(occupancy.RowData(row)), classes * sizeof(float));
}
