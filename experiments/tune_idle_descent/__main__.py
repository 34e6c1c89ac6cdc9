from experiments.tune_idle_descent.command import tune

if __name__ == "__main__":
    tune()
